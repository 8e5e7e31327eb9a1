"""Who may reach the server's files: only a visitor who brought the key."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st

from segviz.analysis.scoring import Scoring
from segviz.ui.cohorts import Cohort
from segviz.ui.subjects import Subject

KEY_PARAMETER = "key"


@dataclass(frozen=True)
class Launch:
    """What ``segviz view`` was asked to open, and the key to it."""

    subjects: Sequence[Subject]
    scoring: Scoring
    cohorts: dict[str, Cohort] = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)


_launch: Launch | None = None


def admit(launch: Launch) -> None:
    global _launch
    _launch = launch


def owners_launch() -> Launch | None:
    """The launch, if this visitor has shown its key."""
    if _launch is None:
        return None
    shown = st.query_params.get(KEY_PARAMETER, "")
    if secrets.compare_digest(shown.encode(), _launch.key.encode()):
        st.session_state["is_owner"] = True
    return _launch if st.session_state.get("is_owner") else None


def keep_key_in_address() -> None:
    """Changing the page clears the query, and a reload would then lock the owner out."""
    if (launch := owners_launch()) and KEY_PARAMETER not in st.query_params:
        st.query_params[KEY_PARAMETER] = launch.key


def brought_wrong_key() -> bool:
    return KEY_PARAMETER in st.query_params and owners_launch() is None
