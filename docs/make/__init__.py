"""Makes the parts of the manual that come from the program: outputs, pictures and the API."""
