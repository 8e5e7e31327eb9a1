"""The Review page: from a cohort to its worst slices."""
