"""Two segmentations on one grid, with one set of labels."""
