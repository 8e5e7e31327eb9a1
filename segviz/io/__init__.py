"""From files and arrays, as people save them, to aligned segmentations."""
