"""The open case's error map, to download."""

from functools import partial

import streamlit as st

from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.caption import make_file_stem
from segviz.viz.error_maps import LEGEND, ErrorMap


def offer_error_maps(bench: Workbench) -> None:
    opened, label = bench.open_case, bench.shown_label
    choices: dict[str, tuple[int, ...]] = {"": (label,)}
    if opened.case.classes != (label,):
        choices = {f"label {label}": (label,), "all labels": opened.case.classes}
    for which, labels in choices.items():
        error_map = ErrorMap(opened.case, labels, opened.read_options)
        kind = "PNG" if error_map.suffix == ".png" else "NIfTI"
        st.download_button(
            f"Error map of {which}" if which else "Error map",
            partial(error_map.encode, error_map.suffix),
            make_file_stem(*opened.inputs.key[::-1], which, "errors") + error_map.suffix,
            "image/png" if kind == "PNG" else "application/gzip",
            help=f"A {kind} on the reference's grid, for 3D Slicer or ITK-SNAP: {LEGEND}.",
            icon=":material/download:",
            on_click="ignore",  # a rerun would withdraw the file that is being asked for
        )
