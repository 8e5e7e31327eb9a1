"""The options that several commands share, declared once."""

import inspect
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Annotated, Any

import typer
from typer.core import TyperOption

from segviz.cli.help import SectionedCommand
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd, Option
from segviz.io.options import READ_OPTIONS, OptionDeclaration, ReadOptions
from segviz.scoring.tau_file import read_tau


class StrictCommand(SectionedCommand):
    """Refuses a second value for an option that takes one. Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for each, count in Counter(given).items():
            if count > 1 and isinstance(each, TyperOption) and not (each.multiple or each.is_flag):
                option = Option(each.opts[0].removeprefix("--"))
                raise InputError(option, f" is given {count} times. Give it once.")
        return super().parse_args(ctx, args)


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metric",
        "-m",
        metavar="SPEC",
        help="Score this metric, such as dice, hd95 or tversky:alpha=0.7. Repeat the option "
        "for more metrics.",
    ),
]
Tau = Annotated[
    list[str] | None,
    typer.Option(
        metavar="T",
        help="Set the tolerance tau: two boundaries agree where they are within this distance, "
        "in the masks' unit. Give one number (2), numbers per label (2,liver=5,7=1), a "
        "published table (kits23 or flare22), or a CSV or xlsx file with a row for each "
        "organ.",
    ),
]
Require = Annotated[
    list[str] | None,
    typer.Option(
        metavar="LIMIT",
        help="Exit with status 3 unless every case is scored and this limit holds. "
        '"dice>=0.85" is a limit on the mean, and "Brainstem:dice>=0.8" is a limit on '
        "that organ in every case. You may also give a file of limits, or repeat the "
        "option. The word none sets aside the limits of a saved run.",
    ),
]
Smooth = Annotated[
    float,
    typer.Option(
        metavar="NUMBER",
        help="Add this number to the numerator and the denominator of overlap scores such as "
        "Dice, as some training code does. It makes the scores look better than they are.",
    ),
]
IncludeBackground = Annotated[
    bool,
    typer.Option(
        "--include-background",
        help="Also score the background (label 0), and give a second mean that includes it.",
    ),
]
AverageName = Annotated[
    str | None,
    typer.Option(
        metavar="KIND",
        help="Choose how the summary averages. The default, rows, is the mean over all pairs "
        "of a case and a label. With cases or labels, each case or each label weighs the "
        "same. With pooled, the voxels of all cases are counted together.",
    ),
]


def join_repeats(parts: list[str] | None) -> str | None:
    return ",".join(parts) if parts else None


def join_taus(parts: list[str] | None) -> str | None:
    """Join the values of a repeated ``--tau``, each file by its content."""
    return join_repeats([str(read_tau(part)) for part in parts or ()])


def add_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each field of :class:`ReadOptions` as an option, in place of ``read_options``."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {option.name: arguments.pop(option.name) for option in READ_OPTIONS}
        for option in READ_OPTIONS:
            if option.is_repeatable:
                given[option.name] = join_repeats(given[option.name])
        command(read_options=ReadOptions(**given), **arguments)

    own = [
        each
        for each in inspect.signature(command).parameters.values()
        if each.name != "read_options"
    ]
    parameters = [*own, *map(_make_parameter, READ_OPTIONS)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _make_parameter(option: OptionDeclaration) -> inspect.Parameter:
    kind: Any = list[str] | None if option.is_repeatable else str | None
    example = f" For example: {option.example}" if option.example else ""
    flag = typer.Option(
        Option(option.name).spell(FrontEnd.TERMINAL),
        metavar=None if option.is_switch else "VALUE",
        help=option.help + example,
    )
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=option.default,
        annotation=Annotated[bool if option.is_switch else kind, flag],
    )


Manifest = Annotated[
    str | None,
    typer.Option(
        metavar="TABLE",
        help="Read the cases from this CSV or xlsx table, which has the columns case, "
        "reference, prediction and image. Other columns, such as patient or site, can be "
        "used with --by and --group.",
    ),
]
Missing = Annotated[
    str,
    typer.Option(
        metavar="skip|empty",
        help="Say what to do with a case that has no prediction: skip leaves it out, and empty "
        "scores it as a miss.",
    ),
]
Out = Annotated[
    str | None,
    typer.Option(
        metavar="RUN",
        help="Save the run in this folder. If the command is stopped, repeat it to carry on "
        "from there.",
    ),
]
Image = Annotated[
    str | None,
    typer.Option(
        metavar="PATH",
        help="Give the scan or photograph that the masks belong to, or a folder of them.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="Score this many cases at a time. By default, it is as many as the cores and the "
        "memory allow.",
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Score the cases on the Dask cluster that has this address."
    ),
]
Run = Annotated[
    str,
    typer.Argument(metavar="RUN", help="Give the folder in which segviz score --out saved a run."),
]
Group = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="Name the manifest's column that says which cases belong together, such as "
        "patient. Intervals and tests then treat each group as one sample.",
    ),
]
By = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="Give each subgroup its own scores. Name a column of the manifest, or "
        "structure_size or slice_thickness. To cut numbers into ranges, write age:40,60.",
    ),
]
Observers = Annotated[
    list[str] | None,
    typer.Option(
        "--observer",
        "--observers",
        metavar="NAME",
        help="Say that a person drew this prediction, and not a model. Give its name or its "
        "path. Repeat the option for more observers.",
    ),
]
ConsensusName = Annotated[
    str | None,
    typer.Option(
        metavar="METHOD",
        help="Score against a mask that combines the reference and the observers. The method "
        "is majority (a vote) or staple (a vote weighted by each one's estimated "
        "reliability).",
    ),
]
Tabular = Annotated[
    Format,
    typer.Option(
        metavar="FORMAT",
        help="Print a table to read, or csv or json for other programs. CSV and JSON keep "
        "every digit.",
    ),
]
