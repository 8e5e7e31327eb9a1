"""Which metrics should I report?"""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.lessons import guide
from segviz.lessons.registry import load_lessons
from segviz.metrics.registry import METRICS
from segviz.ui.pages.learn.lesson import go_to


def show_guide(bar: DeltaGenerator) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.subheader("Which metrics should I report?", anchor=False)
        structure, purpose, output = (
            st.radio(
                question,
                list(options),
                format_func=options.__getitem__,
                horizontal=options is guide.OUTPUTS,
                **_persist(question),
            )
            for question, options in (
                ("What is segmented?", guide.STRUCTURES),
                ("What is it for?", guide.PURPOSES),
                ("What does the model give?", guide.OUTPUTS),
            )
        )
        may_be_absent = st.checkbox("Some cases do not have it at all", **_persist("absent"))
        tau = st.number_input(
            "How far off may a boundary be, in mm or else pixels?",
            0.0,
            value=None,
            format="%g",
            placeholder="tau, if you know it",
            **_persist("tau"),
        )
        with st.container(horizontal=True):
            reference = (
                st.text_input("Folder of references", placeholder="labels", **_persist("reference"))
                or "labels"
            )
            prediction = (
                st.text_input(
                    "Folder of predictions", placeholder="predictions", **_persist("prediction")
                )
                or "predictions"
            )
    answers = guide.Answers(structure, purpose, output, may_be_absent, tau, reference, prediction)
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
                "Surface Dice belongs here too, once you give a tau. With a second observer's "
                "masks, Compare estimates one."
            )
        st.code(answers.command(), "sh", wrap_lines=True)
        st.caption("`--missing empty` counts a case without a prediction as a miss.")


def _persist(name: str) -> dict[str, Any]:
    """Answers outlast a visit to a lesson."""
    return {"key": f"guide-{name}", "persist_state": "session"}
