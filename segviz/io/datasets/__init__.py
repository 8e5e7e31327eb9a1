"""Where the cases are, and which prediction belongs to which reference."""
