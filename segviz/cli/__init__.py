"""The ``segviz`` command."""

import io
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import segviz
from segviz.cli import terminal
from segviz.cli.compare import compare
from segviz.cli.options import StrictCommand
from segviz.cli.report import report
from segviz.cli.score import score
from segviz.cli.view import view
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd, word_message

BAD_INPUT = 2

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (view, score, compare, report):
    app.command(cls=StrictCommand)(command)


@app.callback(invoke_without_command=True)
def handle_version(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """See why a segmentation scores what it does.

    Without a command, segviz opens the app. To see the options of a command, with examples, run
    for instance: segviz score --help
    """
    if version:
        print(f"segviz {segviz.__version__}")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "view")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # CSV and JSON are UTF-8 in any locale
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that workers end with us
    try:
        app(words, prog_name="segviz")
    except InputError as error:
        terminal.say(f"segviz: {word_message(error.message, FrontEnd.TERMINAL)}")
        sys.exit(BAD_INPUT)
