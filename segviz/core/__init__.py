"""Masks, their geometry, and the evidence that metrics reduce and pictures colour."""
