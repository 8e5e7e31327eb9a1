"""Choosing the pair to inspect, and bringing one's own."""

import secrets

import streamlit as st

from segviz.io.file import Folder
from segviz.io.formats import SUFFIXES
from segviz.io.options import ReadOptions
from segviz.io.sources import MaskLike, get_folder, make_source
from segviz.ui.state import access
from segviz.ui.state.cases import CaseChoice, list_samples, name_case
from segviz.ui.widgets.uploads import as_source

_ROLES = {"reference": "Reference", "prediction": "Prediction", "image": "Image (optional)"}


def choose_case() -> CaseChoice:
    launch = access.get_owners_launch()
    own = st.session_state.get("own_choice")
    offered = [*([own] if own else []), *(launch.choices if launch else ()), *list_samples()]
    choices = {choice.id: choice for choice in offered}
    wanted = st.session_state.pop("wanted_choice", st.session_state.get("choice"))
    st.session_state["choice"] = wanted if wanted in choices else offered[0].id
    chosen = st.selectbox(
        "Case",
        list(choices),
        format_func=lambda id: choices[id].title,
        key="choice",
        persist_state="session",
        label_visibility="collapsed",
        width=300,
    )
    return choices[chosen]


def offer_own_files() -> None:
    with st.popover("Open your files", icon=":material/upload:", key="own_files"):
        for role, label in _ROLES.items():
            st.file_uploader(
                label,
                accept_multiple_files=_takes_several(),
                key=_make_upload_key(role),
                on_change=_take_uploads,
                width=440,
            )
        st.toggle("Several files each: one per structure, or a DICOM series", key="takes_several")
        st.caption(
            f"Uploads stay in memory, for you alone. Formats: {' '.join(SUFFIXES)}", width=440
        )
        if access.get_owners_launch():
            with st.expander("Or give paths on this machine"), st.form("paths", border=False):
                for role, label in _ROLES.items():
                    st.text_input(f"{label}: path", key=f"path-{role}")
                st.form_submit_button("Open these paths", on_click=_take_paths)


def _take_uploads() -> None:
    sources = [as_source(st.session_state[_make_upload_key(role)], role) for role in _ROLES]
    if isinstance(image := sources[2], Folder) and len(image.files) == 1:
        sources[2] = image.files[0]
    _take(*sources)


def _takes_several() -> bool:
    return bool(st.session_state.get("takes_several"))


def _make_upload_key(role: str) -> str:
    return f"uploads-{role}" if _takes_several() else f"upload-{role}"


def _take_paths() -> None:
    if access.get_owners_launch():
        _take(*(st.session_state[f"path-{role}"].strip().strip("\"'") or None for role in _ROLES))


def _take(reference: MaskLike | None, prediction: MaskLike | None, image: MaskLike | None) -> None:
    before = st.session_state.pop("own_choice", None)
    if reference is not None and prediction is not None:
        sources = [make_source(each, "the mask") for each in (reference, prediction)]
        title = name_case(reference, sources[1].stem or "prediction")
        options = ReadOptions(structures=any(map(get_folder, sources)))
        # With the same masks it is the same case, which keeps its options and its tau.
        is_same = (
            before
            and isinstance(before.reference, type(reference))
            and (before.reference, before.prediction) == (reference, prediction)
        )
        choice = CaseChoice(
            before.id if is_same else f"own-{secrets.token_hex(4)}",
            title,
            reference,
            prediction,
            image,
            options,
        )
        st.session_state.update(own_choice=choice, choice=choice.id)
