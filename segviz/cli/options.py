"""The options that several commands share, declared once."""

import inspect
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd, Option
from segviz.io.options import READ_OPTIONS, OptionDeclaration, ReadOptions
from segviz.scoring.tau_file import read_tau


class StrictCommand(TyperCommand):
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
        help="A metric, such as dice or tversky:alpha=0.7. Repeat for more.",
    ),
]
Tau = Annotated[
    list[str] | None,
    typer.Option(
        metavar="T",
        help="Tolerance in the masks' unit: 2, per label as 2,liver=5,7=1, kits23 or flare22, "
        "or a CSV or xlsx file with a row per organ.",
    ),
]
Require = Annotated[
    list[str] | None,
    typer.Option(
        metavar="LIMIT",
        help='Exit 3 unless every case is scored and this holds: "Brainstem:dice>=0.8" for an '
        'organ in every case, "dice>=0.85" for the mean, or a file of limits. Repeat for more. '
        "none sets aside the limits of a saved run.",
    ),
]
Smooth = Annotated[float, typer.Option(help="Added to numerator and denominator. It flatters.")]
IncludeBackground = Annotated[
    bool, typer.Option("--include-background", help="Add a row for label 0, and the mean with it.")
]
AverageName = Annotated[
    str | None,
    typer.Option(
        metavar="KIND", help="The summary's average: rows (the default), cases, labels or pooled."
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
    flag = typer.Option(Option(option.name).spell(FrontEnd.TERMINAL), help=option.help + example)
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
        help="A CSV or xlsx of case, reference, prediction, image and other columns.",
    ),
]
Missing = Annotated[
    str, typer.Option(help="Cases without a prediction: skip, or empty to count them as misses.")
]
Out = Annotated[
    str | None, typer.Option(metavar="RUN", help="Save to this folder, and resume from it.")
]
Image = Annotated[
    str | None, typer.Option(metavar="PATH", help="The scan or photograph, or a folder of them.")
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Cases at a time. Default: as cores and memory allow."),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Run = Annotated[str, typer.Argument(metavar="RUN", help="A folder that score --out saved.")]
Group = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN", help="Resample and test by this manifest column, such as the patient."
    ),
]
By = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="Give each subgroup its own scores: by a manifest column, structure_size or "
        "slice_thickness. age:40,60 sets the ranges.",
    ),
]
Observers = Annotated[
    list[str] | None,
    typer.Option(
        "--observer",
        "--observers",
        metavar="NAME",
        help="A prediction that a person drew, by its name or its path. Repeat for more.",
    ),
]
ConsensusName = Annotated[
    str | None,
    typer.Option(
        metavar="METHOD",
        help="Score against the consensus of the reference and the observers: majority or staple.",
    ),
]
Tabular = Annotated[Format, typer.Option(help="CSV and JSON carry full precision.")]
