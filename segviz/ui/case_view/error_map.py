"""The open case's error map, to download."""

import weakref
from functools import partial

import streamlit as st

from segviz.core.errors import InputError
from segviz.runs.open_case import OpenCase
from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.caption import make_file_stem
from segviz.viz.error_maps import LEGEND, ErrorMap


def offer_error_maps(bench: Workbench) -> None:
    opened, label = bench.open_case, bench.shown_label
    choices: dict[str, tuple[int, ...]] = {"": (label,)}
    if opened.case.classes != (label,):
        choices = {opened.case.describe(label): (label,), "all labels": opened.case.classes}
    for which, labels in choices.items():
        error_map = ErrorMap(opened.case, labels, opened.read_options)
        kind = "PNG" if error_map.suffix == ".png" else "NIfTI"
        st.download_button(
            f"Error map of {which}" if which else "Error map",
            partial(_encode, weakref.ref(opened), labels),
            make_file_stem(*opened.inputs.key[::-1], which, "errors") + error_map.suffix,
            "image/png" if kind == "PNG" else "application/gzip",
            help=f"Download the errors as a {kind} file on the reference's grid, for 3D Slicer or "
            f"ITK-SNAP. Its values are {LEGEND}.",
            icon=":material/download:",
            on_click="ignore",  # a rerun would withdraw the file that is being asked for
        )


def _encode(held: "weakref.ref[OpenCase]", labels: tuple[int, ...]) -> bytes:
    """Streamlit keeps a download's function, which must not keep a closed case in memory."""
    if (opened := held()) is None:
        raise InputError("This case has been closed. Open it again to download its error map.")
    error_map = ErrorMap(opened.case, labels, opened.read_options)
    return error_map.encode(error_map.suffix)
