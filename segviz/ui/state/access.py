"""Who may reach the server's files: only a visitor who brought the key."""

import secrets
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

import streamlit as st

from segviz.runs.open_case import OpenCase
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.cohorts import Cohort

KEY_PARAMETER = "key"


@dataclass(frozen=True)
class Launch:
    """What ``segviz view`` was asked to open, and the key to it."""

    choices: Sequence[CaseChoice]
    score_settings: ScoreSettings
    cohorts: dict[str, Cohort] = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)
    opens_on_review: bool = False
    first: Future[OpenCase | None] | None = None  # held, so that it stays read


_launch: Launch | None = None


def admit(launch: Launch) -> None:
    global _launch
    _launch = launch


def get_owners_launch() -> Launch | None:
    """The launch, if this visitor has shown its key."""
    if _launch is None:
        return None
    shown = st.query_params.get(KEY_PARAMETER, "")
    if secrets.compare_digest(shown.encode(), _launch.key.encode()):
        st.session_state["is_owner"] = True
    return _launch if st.session_state.get("is_owner") else None


def place_key(*, is_shared: bool) -> None:
    """The address keeps the key for a reload, except on a page whose links get passed around."""
    if (launch := get_owners_launch()) is None:
        return
    if is_shared and KEY_PARAMETER in st.query_params:
        del st.query_params[KEY_PARAMETER]
    elif not is_shared and KEY_PARAMETER not in st.query_params:
        st.query_params[KEY_PARAMETER] = launch.key


def brought_wrong_key() -> bool:
    return KEY_PARAMETER in st.query_params and get_owners_launch() is None
