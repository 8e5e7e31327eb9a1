"""Which metrics should I report?"""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.lessons import guide
from segviz.lessons.registry import load_lessons
from segviz.metrics.registry import METRICS
from segviz.ui.pages.learn.lesson import go_to
from segviz.ui.state.binding import bind_entry
from segviz.ui.state.tab import get_tab
from segviz.ui.widgets.numbers import offer_number


def show_guide(bar: DeltaGenerator) -> None:
    left, right = st.columns([2, 3], gap="large")
    given = get_tab().guide
    with left:
        st.subheader("Which metrics should I report?", anchor=False)
        structure, size, purpose, output = (
            st.radio(
                question,
                format_func=options.__getitem__,
                horizontal=options in (guide.SIZES, guide.OUTPUTS),
                **bind_entry("guide", given, question, next(iter(options)), among=options),
            )
            for question, options in (
                ("What is segmented?", guide.STRUCTURES),
                ("How large is it, or the smallest of them?", guide.SIZES),
                ("What is it for?", guide.PURPOSES),
                ("What does the model give?", guide.OUTPUTS),
            )
        )
        may_be_absent = st.checkbox(
            "Some cases do not have it at all", **bind_entry("guide", given, "absent", False)
        )
        offer_number(
            "Tau: how far may a boundary be off? Give mm, or pixels if the files have no spacing.",
            tau := given.get("tau"),
            partial(given.__setitem__, "tau"),
            placeholder="tau, if you know it",
        )
        with st.container(horizontal=True):
            reference, prediction = (
                st.text_input(label, placeholder=usual, **bind_entry("guide", given, usual))
                or usual
                for label, usual in (
                    ("Folder of references", "labels"),
                    ("Folder of predictions", "predictions"),
                )
            )
    answers = guide.Answers(
        structure, purpose, output, may_be_absent, tau, reference, prediction, size
    )
    with right:
        st.subheader("Report these", anchor=False)
        for index, reason in enumerate(answers.reasons()):
            with st.container(horizontal=True, vertical_alignment="center"):
                titles = ", ".join(METRICS[spec].title for spec in reason.specs) or "Diagnosis"
                st.markdown(f"**{titles}.** {reason.why}", width="stretch")
                st.button(
                    f"Lesson: {load_lessons()[reason.lesson].title}",
                    f"why-{index}",
                    type="tertiary",
                    on_click=go_to,
                    args=[reason.lesson],
                )
        if answers.wants_tau and tau is None:
            st.info(
                "Give a tau to add surface Dice. If a second person has drawn the same cases, the "
                "Compare page estimates a fair tau from their masks."
            )
        st.code(answers.command(), "sh", wrap_lines=True)
        st.markdown("`--missing empty` counts a case without a prediction as a miss.")
