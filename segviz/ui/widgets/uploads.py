"""Uploads as sources. They stay in memory, with the tab."""

from collections.abc import Callable, MutableMapping
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from segviz.formatting.numbers import format_count
from segviz.io.file import File, Folder
from segviz.ui.state.binding import make_key


def offer_upload(
    label: str,
    name: str,
    held: MutableMapping[str, File | Folder],
    entry: str,
    on_change: Callable[[], None] = lambda: None,
    **options: Any,
) -> None:
    """An uploader forgets its files when it leaves the page, so ``held`` keeps them."""
    key = f"{make_key(f'{name}-{entry}')}-{options.get('accept_multiple_files')}"

    def take(source: File | Folder | None) -> None:
        held.pop(entry, None)
        if source:
            held[entry] = source
        on_change()

    def take_upload() -> None:
        if key in st.session_state:  # an uploader that Streamlit has forgotten was not emptied
            take(as_source(st.session_state[key], entry))

    with st.container(key=f"{name}-{entry}", gap="xsmall"):
        is_filled = st.file_uploader(
            label,
            key=key,
            on_change=take_upload,
            **options,
        )
        if (source := held.get(entry)) and not is_filled:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"In use: {_describe(source)}", width="stretch")
                st.button("Remove", key=f"remove-{key}", on_click=take, args=[None])


def as_source(uploads: UploadedFile | list[UploadedFile] | None, name: str) -> File | Folder | None:
    """Several files count as a folder called ``name``."""
    if isinstance(uploads, list):
        return Folder.of_uploads(name, map(as_file, uploads)) if uploads else None
    return as_file(uploads) if uploads else None


def as_file(upload: UploadedFile) -> File:
    return File(upload.name, content=upload.getvalue())


def _describe(source: File | Folder) -> str:
    if isinstance(source, File):
        return source.name
    count = len(source.files) + sum(len(each.files) for each in source.uploaded_subfolders)
    return f"{source.name}, {format_count(count, 'file')}"
