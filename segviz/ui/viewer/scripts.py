"""The viewer's JavaScript modules and styles, as text."""

import re
from importlib import resources

VIEWER_STYLES = "controls.css", "legend.css", "viewer.css", "lesson.css", "explanation.css"
_IMPORT = re.compile(r'^import [^;]* from "\./(\w+)\.js"', re.MULTILINE)


def list_modules(first: str) -> list[str]:
    """A module, and then all that it imports, directly or not."""
    found, unread = [], [first]
    while unread:
        module = unread.pop(0)
        if module not in found:
            found.append(module)
            unread += _IMPORT.findall(read_static(f"{module}.js"))
    return found


def read_static(name: str) -> str:
    return (resources.files("segviz.ui.viewer") / "static" / name).read_text("utf-8")
