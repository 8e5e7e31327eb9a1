"""What a visitor has chosen and has open, and its form in the address."""
