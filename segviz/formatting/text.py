"""Names and lists as text."""

from collections.abc import Iterable, Sequence


def escape_controls(text: str) -> str:
    """Text with its control characters spelled out, so that a name cannot steer a terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def join_escaped_lines(lines: Iterable[str]) -> str:
    return "\n".join(map(escape_controls, lines))


def list_first(names: Sequence[str], most: int = 4) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def format_label(label: int, name: str, *, is_made_up: bool = False) -> str:
    """A number that segviz made up for a named structure would tell the reader nothing."""
    if not name:
        return f"label {label}"
    return name if is_made_up else f"label {label} ({name})"


def join_with_and(parts: Sequence[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else "".join(parts)
