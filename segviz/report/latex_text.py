"""Plain text for LaTeX: escaped, measured, and broken into lines."""

import re
import textwrap

_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "−": "$-$",
    "“": "``",
    "”": "''",
    "∞": r"$\infty$",
    "†": r"$^\dagger$",
}
# Points, rounded up, in Computer Modern at 8 points. Times and most other text fonts are narrower.
_WIDTHS = {
    **dict.fromkeys("ABCDEFGHIJKLNOPQRSTUVXYZ−+=<>&w", 6.7),
    **dict.fromkeys("bdhknpquvxy†", 4.8),
    **dict.fromkeys("0123456789acegoz/*$_–", 4.26),
    **dict.fromkeys("frst()", 3.4),
    **dict.fromkeys(" -j", 2.9),
    **dict.fromkeys(".,:;'[]il", 2.4),
    "m": 7.1,
}
_WIDEST = 8.8
_LONGEST_WORD = 24  # characters, which fit a line of any caption


def escape_latex(text: str) -> str:
    escaped = "".join(_ESCAPES.get(sign, sign) for sign in re.sub("-(?=-)", "-\0", text))
    return escaped.replace("\0", "{}")


def write_latex_caption(text: str) -> str:
    """TeX cannot hyphenate the name of a file, so the caption says where long names may break."""

    def write_word(word: str) -> str:
        pieces = textwrap.wrap(word, _LONGEST_WORD, break_on_hyphens=False)
        return r"\allowbreak{}".join(map(escape_latex, pieces))

    # This is \sloppy for the caption alone: a loose line is better than one in the margin.
    loose = r"\setlength{\emergencystretch}{\linewidth}"
    return rf"{loose}\caption{{{' '.join(map(write_word, text.split(' ')))}}}"


def measure_text(text: str) -> float:
    return sum(_WIDTHS.get(sign, _WIDEST) for sign in text)


def wrap_text(text: str, width: float) -> list[str]:
    """Break a text into lines of at most ``width`` points."""
    for length in range(len(text), 1, -1):
        lines = textwrap.wrap(text, length)
        if all(measure_text(line) <= width for line in lines):
            return lines or [""]
    return [text]
