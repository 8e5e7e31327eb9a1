"""Files that ship with segviz but are not code."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def find_bundled(name: str) -> Path:
    """A top-level folder of the repository. The wheel holds it inside the package."""
    return _PACKAGE / name if (_PACKAGE / name).exists() else _PACKAGE.parent / name
