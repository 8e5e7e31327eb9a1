"""Files that ship with segviz but are not code."""

from importlib import resources
from pathlib import Path


def find_bundled(name: str) -> Path:
    """Find a folder that the wheel holds inside the package, and a clone beside it."""
    package = Path(str(resources.files("segviz")))
    return package / name if (package / name).exists() else package.parent / name
