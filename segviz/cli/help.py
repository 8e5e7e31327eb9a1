"""The layout of ``--help``: options under headings that say what they are for."""

from typing import Any

from typer.core import TyperCommand

from segviz.io.options import READ_OPTIONS

_ARGUMENTS, _READING, _OTHERS = "Arguments", "How the files are read", "Other options"
_SECTIONS = {
    _ARGUMENTS: (),
    "Which cases are scored": ("manifest", "missing", "image"),
    "Which labels are scored": (
        "labels", "names", "map", "map_reference", "background", "ignore", "roi", "structures",
        "instances",
    ),
    "What is measured": ("metrics", "tau", "protocol", "average", "include_background", "smooth"),
    "What is written": (
        "format", "out", "models", "metric", "with_images", "no_notes", "no_robustness",
        "error_maps", "objects",
    ),
    "Further analyses": ("findings", "require", "robustness", "sweep", "calibration", "diagnosis"),
    "Subgroups and observers": ("by", "group", "observers", "consensus"),
    _READING: (),
    "Cleaning the masks before they are scored": (
        "largest_component", "fill_holes", "drop_edge_objects", "connectivity",
    ),
    "Where the work is done": ("jobs", "scheduler"),
    "Where the app is served": ("port", "address", "url", "browser"),
    _OTHERS: (),
}  # fmt: skip


class SectionedCommand(TyperCommand):
    """Typer has sections only with Rich, whose import would slow ``--help`` down."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        records = {each: each.get_help_record(ctx) for each in self.get_params(ctx)}
        for title in _SECTIONS:
            rows = [row for each, row in records.items() if row and _find_section(each) == title]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=22)


def _find_section(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return _ARGUMENTS
    default = _READING if any(each.name == parameter.name for each in READ_OPTIONS) else _OTHERS
    return next((title for title, names in _SECTIONS.items() if parameter.name in names), default)
