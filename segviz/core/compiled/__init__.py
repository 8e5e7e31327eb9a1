"""The loops that 3D masks need compiled. Nothing imports them for a picture."""
