"""Pictures of the evidence that metrics count."""
