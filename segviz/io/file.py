"""A file on disk or an upload, behind one interface."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from segviz.core.errors import InputError
from segviz.core.lazy import lazy

DATASET = "dataset.json"  # nnU-Net's description of a dataset
CLASS_LISTS = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt")  # YOLO's names
_SPLITS = ("train", "val", "valid", "test")
_DOUBLE_SUFFIXES = (".nii.gz", ".seg.nrrd", ".ome.tif", ".ome.tiff")


@dataclass(frozen=True)
class File:
    """``name`` is what messages call it. An upload has ``content`` and never touches the disk.

    A file that ``may_be_absent`` is an empty mask for as long as it does not exist.
    """

    name: str
    path: Path | None = None
    content: bytes = b""
    member: str = ""  # which array of an NPZ, or which image of a COCO file
    may_be_absent: bool = False
    class_list: "File | None" = None  # of YOLO, if it was uploaded with this file

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "File":
        name, member = os.fspath(path), ""
        if inside := re.fullmatch(r"(?i)(.+\.(?:npz|json)):([^/\\]+)", name):
            name, member = inside.groups()
        return cls(name, Path(name).expanduser().absolute(), member=member)

    @lazy
    def suffix(self) -> str:
        lower = Path(self.name).name.lower()
        return next((end for end in _DOUBLE_SUFFIXES if lower.endswith(end)), Path(lower).suffix)

    @property
    def is_coco_image(self) -> bool:
        return bool(self.member) and self.suffix == ".json"

    @property
    def title(self) -> str:
        """Its name in messages. An image of a COCO file is named as it can be typed."""
        return f"{self.name}:{self.member}" if self.is_coco_image else self.name

    @property
    def is_absent(self) -> bool:
        """A folder that is gone is not a folder of empty masks."""
        if not (self.may_be_absent and self.path):
            return False
        return not os.path.lexists(self.path) and self.path.parent.is_dir()

    @property
    def stem(self) -> str:
        if self.is_coco_image:
            return self.member
        name = Path(self.name).name
        return name[: len(name) - len(self.suffix)]

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path else len(self.content)

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.path else io.BytesIO(self.content)

    def find_data_file(self, name: str) -> "File":
        """Find the data file that this header points at."""
        if self.path is None:
            raise InputError(
                "is a header that points at another file, which an upload may not do. "
                "Save the mask as one file (.nrrd, .mha or .nii.gz)."
            )
        path = self.path.parent / name
        if not path.is_file():
            raise InputError(f"points at the data file {name!r}, which is missing.")
        return File.at(path)

    def find_spacing_file(self) -> "File | None":
        """Find the JSON file in which nnU-Net keeps the spacing of a TIFF."""
        if self.path is None or self.suffix not in (".tif", ".tiff"):
            return None
        return find_first_file(self.path.with_suffix(".json"))

    def find_dataset(self) -> "File | None":
        """Find an archive's dataset.json: nnU-Net keeps it beside, or above fold_0/validation."""
        if self.path is None or self.suffix != ".npz":
            return None
        folder = self.path.parent
        above = folder.parent.parent if folder.name == "validation" else folder
        return find_first_file(folder / DATASET, above / DATASET)

    def find_mask_beside(self) -> "File | None":
        """Find the mask that nnU-Net wrote with an archive."""
        if self.path is None or self.suffix != ".npz":
            return None
        return find_first_file(*map(self.path.with_suffix, (".nii.gz", ".nii", ".nrrd", ".mha")))

    def find_class_list(self) -> "File | None":
        """Find the names of YOLO's classes: beside the labels, or at the top of their dataset."""
        if self.path is None or self.suffix != ".txt":
            return self.class_list
        folder = Path(os.path.normpath(self.path.parent))
        homes = [folder, folder.parent]
        if folder.parent.name == "labels" or folder.parent.name in _SPLITS:
            homes.append(folder.parent.parent)
        return find_first_file(*(home / name for home in homes for name in CLASS_LISTS))

    def __repr__(self) -> str:
        return f"File({self.name!r})"


@dataclass(frozen=True)
class Folder:
    """Files that belong together: a folder's visible files, or several uploads."""

    name: str
    files: tuple[File, ...]
    path: Path | None = None
    uploaded_subfolders: tuple["Folder", ...] = ()

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "Folder":
        files = tuple(
            File.at(Path(path) / entry.name)
            for entry in _list_visible(Path(path))
            if not entry.is_dir()
        )
        return cls(os.fspath(path), files, Path(path).expanduser().absolute())

    @classmethod
    def of_uploads(cls, name: str, files: Iterable[File], depth: int = 0) -> "Folder":
        """Files whose names hold their folders, from ``depth`` on."""
        own: list[File] = []
        nested: dict[str, list[File]] = defaultdict(list)
        for file in sorted(files, key=lambda file: file.name):
            first, *rest = file.name.split("/")[depth:]
            if not first.startswith("."):
                (nested[first] if rest else own).append(file)
        subfolders = tuple(cls.of_uploads(key, each, depth + 1) for key, each in nested.items())
        return (
            subfolders[0]
            if not own and len(subfolders) == 1 and not depth
            else cls(name, tuple(own), None, subfolders)
        )

    @property
    def stem(self) -> str:
        return Path(os.path.abspath(self.name)).name  # noqa: PTH100

    def walk(self, depth: int) -> Iterator[File]:
        """List the files, and then those of the subfolders, down to ``depth``."""
        yield from self.files
        for subfolder in self.list_subfolders() if depth else ():
            yield from subfolder.walk(depth - 1)

    def list_subfolders(self) -> tuple["Folder", ...]:
        if self.path is None:
            return self.uploaded_subfolders
        return tuple(
            Folder.at(Path(self.name) / each.name)
            for each in _list_visible(self.path)
            if each.is_dir()
        )


def find_first_file(*paths: Path) -> File | None:
    return next((File.at(path) for path in paths if path.is_file()), None)


def _list_visible(folder: Path) -> list[Path]:
    return sorted(
        entry for entry in folder.expanduser().iterdir() if not entry.name.startswith(".")
    )


def locate(path: str | os.PathLike[str]) -> File | Folder:
    try:
        return Folder.at(path) if Path(path).expanduser().is_dir() else File.at(path)
    except (OSError, RuntimeError) as error:
        raise InputError(f"{os.fspath(path)} cannot be opened: {error}.") from error
