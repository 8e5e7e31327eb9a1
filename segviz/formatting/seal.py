"""A checksum at the end of a report, which shows that nobody has edited it."""

import hashlib

_START = "<!-- segviz report, SHA-256 "


def add_seal(page: str) -> str:
    # Windows changes the ends of lines when it writes text, and that is no edit.
    plain = page.replace("\r", "").encode(errors="replace")
    return f"{page}{_START}{hashlib.sha256(plain).hexdigest()} -->\n"


def is_sealed(text: str) -> bool:
    plain = text.replace("\r", "")
    return add_seal(plain.rpartition(_START)[0]) == plain
