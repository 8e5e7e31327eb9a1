"""Choosing the pair to inspect."""

import streamlit as st

from segviz.ui.state import access, cohort_choice
from segviz.ui.state.binding import link
from segviz.ui.state.cases import CaseChoice, list_samples
from segviz.ui.state.tab import get_tab


def find_choice() -> CaseChoice | None:
    """Return the chosen pair, unless it is gone. A new tab gets the first on offer."""
    tab, choices = get_tab(), _list_choices()
    tab.choice = tab.choice or next(iter(choices))
    return choices.get(tab.choice)


def offer_choices() -> None:
    tab = get_tab()
    titles = {id: choice.title for id, choice in _list_choices().items()}
    st.selectbox(
        "Case",
        format_func=titles.__getitem__,
        placeholder="Case",
        label_visibility="collapsed",
        width=300,
        **link(
            "choice",
            tab.choice if tab.choice in titles else None,
            lambda id: setattr(tab, "choice", id or tab.choice),
            among=titles,
        ),
    )


def _list_choices() -> dict[str, CaseChoice]:
    launch = access.get_owners_launch()
    offered = [*get_tab().own_choices.values(), *(launch.choices if launch else ())]
    for cohort in cohort_choice.list_own().values():
        offered += cohort_choice.get_varied(cohort).choices
    # Paths that were typed in another tab come last, so that a new tab does not open on them.
    offered += [*list_samples(), *(launch.typed_choices.values() if launch else ())]
    return {choice.id: choice for choice in offered}
