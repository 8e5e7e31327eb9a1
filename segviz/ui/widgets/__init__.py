"""Pickers, forms and tables that several pages share."""
