"""A run: its plan, the one pipeline that scores it, and where it is saved."""
