"""Uploads as sources. They stay in memory."""

from streamlit.runtime.uploaded_file_manager import UploadedFile

from segviz.io.file import File, Folder


def as_file(upload: UploadedFile) -> File:
    return File(upload.name, content=upload.getvalue())


def as_source(uploads: UploadedFile | list[UploadedFile] | None, name: str) -> File | Folder | None:
    """Several files count as a folder called ``name``."""
    if isinstance(uploads, list):
        return Folder.of_uploads(name, map(as_file, uploads)) if uploads else None
    return as_file(uploads) if uploads else None
