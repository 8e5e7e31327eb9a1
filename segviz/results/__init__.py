"""The results of a run, and its records as tables."""
