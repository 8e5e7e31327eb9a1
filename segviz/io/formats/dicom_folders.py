"""Finding the structure set and the scan among the files that a planning system exports."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.io.file import File, Folder

STRUCTURE_SET = "RTSTRUCT"
PATIENT_DEPTH = 3  # archives nest a patient's files by study and by series
_LIKELY_NAMES = "RS", "RTS", "STR"
_PLANNING = "RTPLAN", "RTDOSE"
# A cohort of one patient has the same shape as a patient with one study. Only the name differs.
_STUDY_NAME = re.compile(
    r"(?i)\d\d-\d\d-\d{4}-.*|\d{4}-\d\d(-\d\d\b.*|__Studies)|\d(\.\d+){4,}|DICOM|ST(UDY)?_?\d+"
)


class Header(NamedTuple):
    """What tells DICOM files apart. A structure set has the series and frames that it refers to."""

    modality: str = ""
    is_slice: bool = False
    series: frozenset[str] = frozenset()
    frames: frozenset[str] = frozenset()


def has_preamble(file: File) -> bool:
    with file.open() as stream:
        return stream.read(132)[128:] == b"DICM"


def read_header(file: File) -> Header:
    """A file that is gone, damaged or not DICOM has an empty header. Reading it tells why."""
    try:
        if file.path is None:
            return _parse_header(file)
        status = file.path.stat()
        return _remember_header(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return Header()


@lru_cache(100_000)
def _remember_header(file: File, *stamp: int) -> Header:
    return _parse_header(file)


def _parse_header(file: File) -> Header:
    # DICOM files go by any name, but old ones lack the preamble.
    if file.suffix != ".dcm" and not has_preamble(file):
        return Header()
    try:
        return Header(*import_module("segviz.io.formats.dicom").describe(file))
    except Exception:  # pydicom may be missing, and may raise anything at a damaged file
        return Header()


def is_structure_set(file: File) -> bool:
    return read_header(file).modality == STRUCTURE_SET


def holds_structure_set(folder: Folder) -> bool:
    # Asking the likely files first spares opening hundreds of slices.
    files = sorted(
        folder.walk(PATIENT_DEPTH), key=lambda x: not x.stem.upper().startswith(_LIKELY_NAMES)
    )
    return any(map(is_structure_set, files))


def holds_slices(folder: Folder) -> bool:
    return any(read_header(file).is_slice for file in folder.walk(PATIENT_DEPTH))


def is_one_patient(folder: Folder) -> bool:
    """Whether a folder has a structure set with its scan, and is no cohort of such folders."""
    own = list(filter(is_structure_set, folder.files))
    if any(read_header(file).is_slice for file in folder.files):
        return holds_structure_set(folder)
    if own or any(file.suffix == ".dcm" for file in folder.files):
        return len(own) == 1 and _is_exported_with(own[0], folder)
    with_sets = (each for each in folder.list_subfolders() if holds_structure_set(each))
    first = next(with_sets, None)
    if first is None or next(with_sets, None):
        return False
    return bool(_STUDY_NAME.fullmatch(first.stem)) if holds_slices(first) else holds_slices(folder)


def _is_exported_with(structure_set: File, folder: Folder) -> bool:
    """Whether the rest of a folder is this patient's scan or plan, and not other patients."""
    if any(read_header(file).modality in _PLANNING for file in folder.files):
        return True
    frames = read_header(structure_set).frames
    sets = map(read_header, list_structure_sets(folder))
    return holds_slices(folder) and all(each.frames == frames for each in sets)


def list_structure_sets(folder: Folder) -> list[File]:
    return list(filter(is_structure_set, folder.walk(PATIENT_DEPTH)))


def find_structure_set(folder: Folder) -> File | None:
    found = list_structure_sets(folder)
    if len(found) > 1:  # Their names may hold the patient's, so they are not shown.
        raise InputError(
            f"{folder.name} holds {len(found)} structure sets. Give the file of one, and the "
            "folder as ",
            Option("image"),
            ". For many patients, list the files in a table with ",
            Option("manifest"),
            ".",
        )
    return found[0] if found else None


def list_slices(folder: Folder) -> list[File]:
    """List a folder's one series of images, or else the one that its structure sets refer to."""
    by_series: dict[Header, list[File]] = defaultdict(list)
    for file in _list_nearest_slices(folder):
        by_series[read_header(file)].append(file)
    fitting = list(by_series)
    if len(fitting) > 1:
        sets = list(map(read_header, list_structure_sets(folder)))
        named = [x for x in fitting if any(x.series & each.series for each in sets)]
        fitting = named or [x for x in fitting if any(x.frames & each.frames for each in sets)]
    if len(fitting) != 1:
        raise InputError(
            f"holds {len(by_series)} DICOM image series. Give a folder with exactly one."
        )
    return by_series[fitting[0]]


def _list_nearest_slices(folder: Folder) -> Iterator[File]:
    """Subfolders count only if the folder has no slices of its own, or is a patient's export."""
    is_plain = any(read_header(x).is_slice for x in folder.files) and not holds_structure_set(
        folder
    )
    return (x for x in folder.walk(0 if is_plain else PATIENT_DEPTH) if read_header(x).is_slice)
