"""Metrics: short reductions of the evidence that a pair holds."""
