"""Choosing the pair to inspect, and bringing one's own."""

import secrets

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from segviz.io.file import File
from segviz.io.formats import SUFFIXES
from segviz.io.sources import Source, short_name
from segviz.ui import access
from segviz.ui.subjects import Subject, samples, title_of

_ROLES = {"reference": "Reference", "prediction": "Prediction", "image": "Image (optional)"}


def choose_subject() -> Subject:
    launch = access.owners_launch()
    own = st.session_state.get("own_subject")
    offered = [*([own] if own else []), *(launch.subjects if launch else ()), *samples()]
    subjects = {subject.id: subject for subject in offered}
    if st.session_state.get("subject") not in subjects:
        st.session_state["subject"] = offered[0].id
    chosen = st.selectbox(
        "Case",
        list(subjects),
        format_func=lambda id: subjects[id].title,
        key="subject",
        label_visibility="collapsed",
        width=300,
    )
    return subjects[chosen]


def offer_own_files() -> None:
    with st.popover("Open your files", icon=":material/upload:", key="own_files"):
        for role, label in _ROLES.items():
            st.file_uploader(label, key=f"upload-{role}", on_change=_take_uploads, width=440)
        st.caption(
            f"Uploads stay in memory, for you alone. Formats: {' '.join(SUFFIXES)}", width=440
        )
        if access.owners_launch():
            with st.expander("Or give paths on this machine"), st.form("paths", border=False):
                for role, label in _ROLES.items():
                    st.text_input(f"{label}: path", key=f"path-{role}")
                st.form_submit_button("Open these paths", on_click=_take_paths)


def _take_uploads() -> None:
    uploads = (st.session_state[f"upload-{role}"] for role in _ROLES)
    _take(*(upload and as_file(upload) for upload in uploads))


def _take_paths() -> None:
    if access.owners_launch():
        _take(*(st.session_state[f"path-{role}"].strip().strip("\"'") or None for role in _ROLES))


def _take(reference: Source | None, prediction: Source | None, image: Source | None) -> None:
    st.session_state.pop("own_subject", None)
    if reference is not None and prediction is not None:
        title = title_of(reference, short_name(prediction, "prediction"))
        subject = Subject(f"own-{secrets.token_hex(4)}", title, reference, prediction, image)
        st.session_state.update(own_subject=subject, subject=subject.id)


def as_file(upload: UploadedFile) -> File:
    return File(upload.name, content=upload.getvalue())
