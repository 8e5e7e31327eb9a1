"""Plain lines for the user."""

import sys

from segviz.formatting.text import escape_controls


def say(text: str) -> None:
    """Write one line on standard error."""
    print(escape_controls(text), file=sys.stderr, flush=True)
