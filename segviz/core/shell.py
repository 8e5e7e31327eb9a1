"""Quoting the words of a command that the user is to type."""

import re
import shlex
import sys

_PLAIN = re.compile(r"[\w./:=+-]+")
# Between double quotes, a POSIX shell, cmd.exe or PowerShell would still change these.
_SPECIAL_SOMEWHERE = re.compile(r'["“”„`$!%\n]|\\\\|\\$')
_SPECIAL_IN_POWERSHELL = re.compile(r"[“”„`]|\$[\w({$?^:]")


def quote(word: str) -> str:
    """Quote a word for the shells of this machine."""
    return _quote_for_windows(word) if sys.platform == "win32" else shlex.quote(word)


def quote_portably(word: str) -> str:
    """Quote a word for every shell if that can be done, since the reader may sit elsewhere."""
    if _PLAIN.fullmatch(word):
        return word
    return quote(word) if _SPECIAL_SOMEWHERE.search(word) else f'"{word}"'


def _quote_for_windows(word: str) -> str:
    """Both shells take double quotes. Where they cannot agree, PowerShell has its way."""
    if _PLAIN.fullmatch(word.replace("\\", "/")):
        return word
    if _SPECIAL_IN_POWERSHELL.search(word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"  # noqa: RUF001
    # A program takes a backslash before a quote for an escape.
    doubled = re.sub(r'\\+(?="|$)', r"\g<0>\g<0>", word)
    return '"' + doubled.replace('"', '""') + '"'
