"""What went wrong on one label, where, and what it cost."""
