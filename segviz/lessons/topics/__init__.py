"""One lesson per file, in the order of their names. Each defines ``LESSON``."""
