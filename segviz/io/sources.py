"""Where a mask comes from: a file, a folder, or an array in memory."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.io import arrays, fingerprints, formats
from segviz.io.arrays import Content
from segviz.io.compression import CompressedContent
from segviz.io.contours import Contours
from segviz.io.file import File, Folder, locate
from segviz.io.fingerprints import KnownFiles
from segviz.io.formats.annotation_kinds import ANNOTATION_SUFFIXES
from segviz.io.formats.dicom_folders import holds_slices
from segviz.io.raster import Raster, check_size
from segviz.io.read_errors import report_unreadable

MaskLike = Any
"""A path, an array, a tensor, an image of nibabel or SimpleITK, or a loaded segmentation."""


class MaskSource(ABC):
    """``name`` is what messages call the source. ``stem`` is its file's short name, if any.

    Images and regions of interest come from the same kinds of source.
    """

    is_in_memory: ClassVar[bool] = False

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def stem(self) -> str:
        return ""

    @property
    def path(self) -> Path | None:
        return None

    @property
    def is_kept(self) -> bool:
        """False for a mask in memory of which a reopened run has no copy."""
        return True

    @property
    def is_gone(self) -> bool:
        return self.path is not None and not self.path.exists()

    @property
    def borrowed_bytes(self) -> int:
        """The size of the caller's array, which :meth:`detach` has to copy."""
        return 0

    @property
    def needs_grid(self) -> bool:
        """Whether it holds contours that take their grid from the image or the other mask."""
        return False

    def as_grid(self) -> "MaskSource":
        """Return what the scores depend on, if this is the image that gives contours their grid."""
        return self

    @abstractmethod
    def read(self) -> Content | Contours: ...

    @abstractmethod
    def compute_fingerprint(self, known: KnownFiles) -> str:
        """Hash the content, so that a change to it shows."""

    def copy(self) -> "MaskSource":
        """Return a source that later changes to the caller's array cannot reach."""
        return self

    def detach(self) -> "MaskSource":
        """Like :meth:`copy`, for a source that is kept for long and seldom read."""
        return self


@dataclass(frozen=True)
class FileSource(MaskSource):
    """A file or a folder, on disk or uploaded."""

    file: File | Folder

    def __post_init__(self) -> None:
        # Names go into tables and saved runs, which hold only Unicode.
        inside = self.file.files if isinstance(self.file, Folder) else ()
        masks = [file for file in inside if file.suffix in formats.SUFFIXES]
        for path in (str(each.path) for each in (self.file, *masks)):
            shown = path.encode(errors="surrogateescape").decode(errors="backslashreplace")
            if shown != path:
                raise InputError(f"The path {shown} is not UTF-8. Rename the file or its folder.")

    @property
    def name(self) -> str:
        return self.file.title if isinstance(self.file, File) else self.file.name

    @property
    def stem(self) -> str:
        return self.file.stem

    @property
    def path(self) -> Path | None:
        return self.file.path

    @property
    def needs_grid(self) -> bool:
        return formats.needs_grid(self.file)

    @property
    def is_gone(self) -> bool:
        return super().is_gone and not (isinstance(self.file, File) and self.file.is_absent)

    def as_grid(self) -> MaskSource:
        return SeriesSource(self.file)

    def read(self) -> Content | Contours:
        if isinstance(self.file, Folder):
            if structure_set := formats.read_patient(self.file):
                return structure_set
            if holds_slices(self.file):
                raise InputError(
                    f"{self.name} holds a DICOM scan, but no structure set (RTSTRUCT)."
                )
            raise InputError(
                f"{self.name} is a folder. Give one file, or ",
                Option("structures", True),
                " if the folder holds one file per structure.",
            )
        return formats.read(self.file)

    def compute_fingerprint(self, known: KnownFiles) -> str:
        return fingerprints.hash_files(self.file, known)


class SeriesSource(FileSource):
    """An image. Its folder may be the one that holds the contours too."""

    def compute_fingerprint(self, known: KnownFiles) -> str:
        if isinstance(self.file, Folder):
            return fingerprints.hash_series(self.file, known)
        return super().compute_fingerprint(known)


@dataclass(frozen=True, eq=False)
class _NamedArray(MaskSource):
    description: str
    file_stem: str

    @property
    def name(self) -> str:
        return self.description

    @property
    def stem(self) -> str:
        return self.file_stem

    def as_grid(self) -> MaskSource:
        return BlankSource(self.name, self.stem, self) if self.is_in_memory else self


@dataclass(frozen=True, eq=False)
class BlankSource(_NamedArray):
    """An image in memory without its values, which must not go into a saved run."""

    is_in_memory = True

    image: MaskSource

    def read(self) -> Content:
        raster = self.image.read()
        if not isinstance(raster, Raster):
            raise InputError(f"{self.name} holds no image values. Give the scan or photograph.")
        return replace(raster, array=np.zeros(raster.array.shape, np.uint8))

    def compute_fingerprint(self, known: KnownFiles) -> str:
        return fingerprints.hash_content(self.read())


@dataclass(frozen=True, eq=False)
class ArraySource(_NamedArray):
    """An array or one item of a batch. It borrows the caller's memory."""

    is_in_memory = True

    content: Content

    @property
    def borrowed_bytes(self) -> int:
        return self.content.array.nbytes if isinstance(self.content, Raster) else 0

    def read(self) -> Content:
        return self.content

    def compute_fingerprint(self, known: KnownFiles) -> str:
        return fingerprints.hash_content(self.content)

    def copy(self) -> MaskSource:
        if not isinstance(self.content, Raster):  # load() has copied it
            return self
        return replace(self, content=replace(self.content, array=self.content.array.copy("K")))

    def detach(self) -> MaskSource:
        return CompressedSource(self.name, self.stem, CompressedContent.of(self.content))


@dataclass(frozen=True, eq=False)
class CompressedSource(_NamedArray):
    """A copy of an array, which for a mask takes a hundredth of the room."""

    is_in_memory = True

    compressed: CompressedContent

    def read(self) -> Content:
        return self.compressed.restore()

    def compute_fingerprint(self, known: KnownFiles) -> str:
        return fingerprints.hash_content(self.read())


@dataclass(frozen=True)
class SavedArraySource(_NamedArray):
    """An array in the folder of a saved run. Without a ``file`` the run did not keep it."""

    file: Path | None

    @property
    def is_kept(self) -> bool:
        return self.file is not None

    @property
    def is_gone(self) -> bool:
        return self.file is not None and not self.file.exists()

    def read(self) -> Content:
        if self.file is None:
            raise InputError(f"The run does not hold {self.name}, which was scored from memory.")
        with report_unreadable(self.file.name, "a saved array"):
            return replace(arrays.load_raster(self.file), source=self.name)

    def compute_fingerprint(self, known: KnownFiles) -> str:
        return self.file.stem if self.file and self.file.exists() else fingerprints.MISSING


def make_source(given: MaskLike, description: str) -> MaskSource:
    """Wrap whatever the user passed. Messages use ``description`` for what has no file name."""
    if isinstance(given, MaskSource):
        return given
    if isinstance(given, str | os.PathLike):
        return FileSource(locate(given))
    if isinstance(given, File | Folder):
        return FileSource(given)
    with report_unreadable(description, "an array"):
        content = arrays.convert(given)
        if isinstance(content, Raster):
            check_size(content.array.shape)
    origin = File(content.source)
    if origin.suffix:
        source = ArraySource(origin.name, origin.stem, content)
    else:
        source = ArraySource(description, "", replace(content, source=description))
    # nibabel leaves its data on disk, so a long list of its images need not fit in memory.
    return source if getattr(given, "in_memory", True) else source.detach()


def make_optional_source(given: MaskLike | None, description: str) -> MaskSource | None:
    return None if given is None else make_source(given, description)


def get_file(source: MaskSource | None) -> File | None:
    if isinstance(source, FileSource) and isinstance(source.file, File):
        return source.file
    return None


def holds_annotations(source: MaskSource) -> bool:
    file = get_file(source)
    return file is not None and file.suffix in ANNOTATION_SUFFIXES


def get_folder(source: MaskSource) -> Folder | None:
    if isinstance(source, FileSource) and isinstance(source.file, Folder):
        return source.file
    return None
