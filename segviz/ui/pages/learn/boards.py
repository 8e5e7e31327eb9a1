"""Small grids whose cells can be clicked, with the formulas filled in."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from segviz.lessons.controls import Cells
from segviz.lessons.lesson import Exhibit
from segviz.ui.state.tab import get_tab
from segviz.ui.viewer.component import get_report, make_component
from segviz.viz.palette import AGREED, MISSED, PREDICTION, REFERENCE, SPURIOUS

_boards = make_component("boards", "boards.css")
_KEY = (
    '<p class="sv-boards-key">In the last two grids, <i style="background:{}"></i> is in both '
    'masks, <i style="background:{}"></i> is missed, and <i style="background:{}"></i> is '
    "spurious.</p>"
)


def show_boards(exhibit: Exhibit, settings: Mapping[str, Any], *, is_revealed: bool) -> None:
    masks = {name: Cells.mask(digits).ravel().tolist() for name, digits in settings.items()}
    by_side = {(True, True): AGREED, (True, False): MISSED, (False, True): SPURIOUS}
    shades = [
        by_side.get(sides, "")
        for sides in zip(masks["reference"], masks["prediction"], strict=True)
    ]
    own = {"reference": REFERENCE, "prediction": PREDICTION}

    def take_click() -> None:
        match get_report("boards", "cell"):
            case {"control": str(name), "digits": str(digits)} if name in settings:
                get_tab().learn.change(name, digits)

    data = [
        {
            "title": board.title,
            "code": board.code if is_revealed else "",
            "control": board.control if is_revealed else "",
            "colours": [
                own.get(board.control, shade) if is_set else ""
                for is_set, shade in zip(board.cells.ravel(), shades, strict=True)
            ],
        }
        for board in exhibit.boards
    ]
    _boards(key="boards", data=data, on_cell_change=take_click)
    st.html(_KEY.format(AGREED, MISSED, SPURIOUS))
    formulas = exhibit.formulas if is_revealed else ()
    for formula, code in zip(formulas[::2], formulas[1::2], strict=True):
        with st.container(horizontal=True, vertical_alignment="center", key=f"formula-{code[0]}"):
            st.latex(formula, width="content")
            st.code(f"# The same in Python\n{code}", wrap_lines=True)
