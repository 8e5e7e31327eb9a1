"""From the values that a file stores to labels or probabilities."""
