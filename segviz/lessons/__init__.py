"""Lessons as data, the sketchpad's masks and challenges, and a guide to choosing metrics."""
