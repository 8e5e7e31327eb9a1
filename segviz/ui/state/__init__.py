"""What a visitor has open, and its form in the address."""
