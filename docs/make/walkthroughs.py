"""Follows a page as its reader would, and writes what each step prints under that step.

A ``text`` block directly after an ``sh`` or ``python`` block is that block's output. If its last
line is an ellipsis, the output is cut to as many paragraphs as the block has. A command that
is meant to fail says so in a comment, as in ``# exit status 2``.
"""

import io
import os
import re
import shlex
import signal
from contextlib import chdir, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

from segviz.cli import main, terminal

DOCS = Path(__file__).parents[1]
MARK = "<!-- `python -m docs.make` runs this page and writes its outputs. -->"
ELLIPSIS = "…"
HOME = "/home/you"  # stands for the temporary folder in which a page is followed

_STEP = re.compile(
    r"^```(?P<language>sh|python)\n(?P<code>(?:(?!```).*\n)*)```\n"
    r"(?:\n```text\n(?P<output>(?:(?!```).*\n)*)```\n)?",
    re.MULTILINE,
)
# These install, reach another machine, or serve until they are stopped.
_NOT_RUN = ("pip ", "python3 -m ", "source ", "ssh ", "streamlit ")


def list_pages() -> list[Path]:
    return [page for page in sorted(DOCS.rglob("*.md")) if MARK in page.read_text("utf-8")]


@dataclass
class Reader:
    """Someone who starts in the empty ``folder``, and gets the samples as install.md says.

    ``views`` gathers the folder and the arguments of each ``segviz view``, which is not started.
    """

    folder: Path
    views: list[tuple[Path, list[str]]] = field(default_factory=list)
    _variables: dict[str, Any] = field(default_factory=dict)

    def follow(self, page: Path) -> str:
        """Run every step, and return the page with the outputs that they gave."""
        with chdir(self.folder):
            if page != DOCS / "install.md":
                self._copy_samples()
            return _STEP.sub(self._take_step, page.read_text("utf-8"))

    def _copy_samples(self) -> None:
        steps = _STEP.finditer((DOCS / "install.md").read_text("utf-8"))
        exec(next(step["code"] for step in steps if "copytree" in step["code"]), {})

    def _take_step(self, step: re.Match[str]) -> str:
        with redirect_stdout(io.StringIO()) as screen, redirect_stderr(screen):
            if step["language"] == "python":
                exec(step["code"], self._variables)
            else:
                for command in step["code"].replace("\\\n", "").splitlines():
                    self._run_command(command, screen)
        if step["output"] is None:
            return step[0]
        before = step.string[step.start() : step.start("output")]
        return f"{before}{self._tidy_output(screen.getvalue(), step['output'])}\n```\n"

    def _run_command(self, command: str, screen: io.StringIO) -> None:
        match shlex.split(command, comments=True):
            case ["cd", folder]:
                os.chdir(folder)
            case ["segviz", "view", *arguments]:
                self.views.append((Path.cwd(), arguments))
            case ["segviz", *arguments]:
                stated = re.search(r"# exit status (\d)", command)
                if (status := _run_segviz(arguments)) != (int(stated[1]) if stated else 0):
                    raise RuntimeError(f"{command} ended with {status}:\n{screen.getvalue()}")
            case _ if not command.startswith(_NOT_RUN):
                raise RuntimeError(f"There is no way to follow this command: {command}")

    def _tidy_output(self, printed: str, shown: str) -> str:
        printed = printed.replace(str(self.folder.resolve()), HOME)
        text = "\n".join(line.rstrip() for line in printed.strip("\n").splitlines())
        paragraphs, room = text.split("\n\n"), shown.count("\n\n") + 1
        if shown.endswith(f"\n{ELLIPSIS}\n") and len(paragraphs) > room:
            return "\n\n".join(paragraphs[:room]) + f"\n{ELLIPSIS}"
        return text


def _run_segviz(arguments: list[str]) -> object:
    handler = signal.getsignal(signal.SIGTERM)
    try:
        # On a terminal the progress bar leaves no trace, but in a log it would.
        with patch.object(terminal, "show_progress", lambda: nullcontext(lambda *_: None)):
            main(arguments)
    except SystemExit as ending:
        return ending.code or 0
    finally:
        signal.signal(signal.SIGTERM, handler)
    return 0
