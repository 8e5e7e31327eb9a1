"""A file on disk or an upload, behind one interface."""

import io
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from segviz.core.errors import InputError

_DOUBLE_SUFFIXES = (".nii.gz", ".seg.nrrd", ".ome.tif", ".ome.tiff")


@dataclass(frozen=True)
class File:
    """``name`` is what messages call it. An upload has ``content`` and never touches the disk."""

    name: str
    path: Path | None = None
    content: bytes = b""
    member: str = ""  # which array of an NPZ

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "File":
        name, member = os.fspath(path), ""
        if inside := re.fullmatch(r"(?i)(.+\.npz):([^/\\]+)", name):
            name, member = inside.groups()
        return cls(name, Path(name).expanduser(), member=member)

    @property
    def suffix(self) -> str:
        lower = Path(self.name).name.lower()
        return next((end for end in _DOUBLE_SUFFIXES if lower.endswith(end)), Path(lower).suffix)

    @property
    def stem(self) -> str:
        name = Path(self.name).name
        return name[: len(name) - len(self.suffix)]

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path else len(self.content)

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.path else io.BytesIO(self.content)

    def companion(self, name: str) -> "File":
        """The data file that this header points at."""
        if self.path is None:
            raise InputError(
                "is a header that points at another file, which an upload may not do. "
                "Save the mask as one file (.nrrd, .mha or .nii.gz)."
            )
        path = self.path.parent / name
        if not path.is_file():
            raise InputError(f"points at the data file {name!r}, which is missing.")
        return File.at(path)

    def __repr__(self) -> str:
        return f"File({self.name!r})"


@dataclass(frozen=True)
class Folder:
    """Files that belong together: a folder's visible files, or several uploads."""

    name: str
    files: tuple[File, ...]

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "Folder":
        entries = sorted(Path(path).expanduser().iterdir())
        visible = (entry for entry in entries if not entry.name.startswith("."))
        return cls(os.fspath(path), tuple(File.at(entry) for entry in visible if entry.is_file()))

    @property
    def stem(self) -> str:
        return Path(self.name).absolute().name


def locate(path: str | os.PathLike[str]) -> File | Folder:
    try:
        return Folder.at(path) if Path(path).expanduser().is_dir() else File.at(path)
    except (OSError, RuntimeError) as error:
        raise InputError(f"{os.fspath(path)} cannot be opened: {error}.") from error
