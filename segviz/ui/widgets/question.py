"""A question about the values, with a picture of what each answer would score."""

from collections.abc import Callable

import streamlit as st

from segviz.core.errors import AmbiguityError, InputError
from segviz.core.messages import FrontEnd, Option, word_message
from segviz.formatting.numbers import format_count, format_score
from segviz.formatting.text import format_label
from segviz.metrics.objects import ObjectF1, describe_tally
from segviz.metrics.overlap import Dice
from segviz.runs.open_case import OpenCase
from segviz.ui.widgets import text
from segviz.viz.thumbnail import draw_thumbnail, encode_data_uri

_SIDE = 220


def show_error(
    error: InputError, key: str, apply: Callable[[Option], None], read: Callable[[Option], OpenCase]
) -> None:
    """``read`` opens one case as it would be under an answer."""
    if not (isinstance(error, AmbiguityError) and error.remedies):
        text.show_problem(error, key, apply)
        return
    with st.container(key=f"problem-{key}"):
        st.text(word_message(error.message, FrontEnd.APP), width="stretch")
        with st.container(horizontal=True, gap="medium"):
            for index, answer in enumerate(error.remedies):
                with st.container(width=_SIDE + 40, gap="xsmall"):
                    text.offer_remedies([answer], f"{key}-{index}", apply)
                    _show_preview(answer, read, f"{key}-{index}")
        text.show_quiet("Blue is agreed, orange is missed and yellow is spurious.", f"{key}-legend")


def _show_preview(answer: Option, read: Callable[[Option], OpenCase], key: str) -> None:
    try:
        opened = read(answer)
    except InputError:
        text.show_quiet("This answer leads to another question.", key)
        return
    pair = opened.pair(opened.choose_first_label())
    # Inline, because Streamlit's media addresses need no key.
    picture = encode_data_uri(draw_thumbnail(pair, opened.image, _SIDE))
    st.html(f'<img class="sv-answer" alt="The masks under this answer" src="{picture}">')
    if pair.has_instances:
        text.show_quiet(f"Objects: {describe_tally(ObjectF1().select_objects(pair).tally)}.", key)
        return
    labels = format_count(len(opened.case.classes), "label")
    name = format_label(pair.label, pair.name, is_made_up=opened.case.has_own_numbers)
    text.show_quiet(f"{labels}; {name} has Dice {format_score(Dice()(pair).value)}.", key)
