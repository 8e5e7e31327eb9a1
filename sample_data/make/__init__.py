"""Seeded generators of the synthetic samples."""
