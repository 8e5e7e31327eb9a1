"""The Inspect page: one case, label by label."""
