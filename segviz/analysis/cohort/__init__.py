"""Many cases: scoring them in parallel, saving the run, and reading it as a whole."""
