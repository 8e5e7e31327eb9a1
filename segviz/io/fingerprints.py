"""Telling whether an input has changed."""

import hashlib
import re
from collections.abc import Iterator, MutableMapping
from contextlib import suppress

import numpy as np

from segviz.core.errors import InputError
from segviz.io import formats
from segviz.io.arrays import Content, encode_header
from segviz.io.file import File, Folder
from segviz.io.formats import dicom_folders
from segviz.io.raster import Raster

MISSING = "missing"
KnownFiles = MutableMapping[str, str]
"""Hashes by a file's path, size and times, which spare reading files that were not touched."""

_POINTER = re.compile(rb"(?im)^(?:data ?file:|ElementDataFile\s*=)\s*(.+?)\s*$")


def hash_files(source: File | Folder, known: KnownFiles) -> str:
    """Give ``masks``, followed by any ``+sidecars`` and any ``:member`` of an archive.

    The parts stand apart because a verdict concerns the masks alone, and format 1 hashed no more.
    """
    if isinstance(source, File) and source.is_coco_image:
        return _hash_coco_image(source)
    try:
        if isinstance(source, Folder) and (sets := dicom_folders.list_structure_sets(source)):
            return _join(sorted(_hash_file(file, known) for file in sets))
        if isinstance(source, Folder):
            files = [file for file in source.files if file.suffix in formats.SUFFIXES]
            hashed = _join([f"{file.stem} {_hash_mask(file, known)}" for file in files])
        else:
            files, hashed = [source], _hash_mask(source, known)
        sidecars = [_hash_file(each, known) for file in files for each in _list_sidecars(file)]
    except OSError:
        return MISSING
    if sidecars:
        hashed += f"+{_join(sidecars)}"
    return f"{hashed}:{source.member}" if isinstance(source, File) and source.member else hashed


def hash_series(folder: Folder, known: KnownFiles) -> str:
    """Hash a scan's slices, and not the plans and structure sets that lie among them."""
    try:
        return _join(sorted(_hash_file(x, known) for x in dicom_folders.list_slices(folder)))
    except (OSError, InputError):
        return MISSING


def drop_sidecars(fingerprint: str) -> str:
    return re.sub(r"^(\w+)\+\w+", r"\1", fingerprint)


def hash_content(content: Content) -> str:
    """Hash an array or a loaded segmentation, whatever its order in memory."""
    if isinstance(content, Raster):
        facts, values = encode_header(content), [content.array]
    else:
        regions = [*content.regions.values(), *filter(None, [content.ignored])]
        boxes = [region.box for region in regions]
        facts = repr((list(content.regions), boxes, content.names, content.grid)).encode()
        values = [region.mask() for region in regions]
        values += [each.values for each in content.maps.values()]
        for each in content.drawing.objects if content.drawing else ():
            facts += repr((each.category, each.region.box, each.score, each.is_crowd)).encode()
            values.append(each.region.mask())
    hashed = hashlib.sha256(facts)
    for array in values:
        hashed.update(f"{array.dtype.str} {array.shape}".encode())
        hashed.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return hashed.hexdigest()


def _hash_coco_image(file: File) -> str:
    try:
        return formats.hash_coco_image(file) or MISSING
    except InputError:
        return MISSING


def _join(parts: list[str]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _list_sidecars(file: File) -> Iterator[File]:
    """List the other files that change how a mask is read."""
    of_nnunet = file.find_spacing_file(), file.find_dataset(), file.find_mask_beside()
    return filter(None, (*of_nnunet, file.find_class_list()))


def _hash_mask(file: File, known: KnownFiles) -> str:
    """A header may keep its voxels in a second file."""
    hashed = _hash_file(file, known)
    if file.suffix in (".mhd", ".nhdr"):
        with file.open() as stream, suppress(InputError):
            if pointer := _POINTER.search(stream.read(1 << 20)):
                data = file.find_data_file(pointer[1].decode(errors="surrogateescape"))
                return _join([hashed, _hash_file(data, known)])
    return hashed


def _hash_file(file: File, known: KnownFiles) -> str:
    if file.path is None or file.is_absent:
        return hashlib.sha256(file.content).hexdigest()
    # Unlike the time of modification, that of the last change cannot be set back by a copy.
    status = file.path.stat()
    # Runs save the stamps, and the files in a patient's folder may be named after the patient.
    stamp = _join([f"{file.path!r} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"])
    if stamp not in known:
        with file.path.open("rb") as stream:
            known[stamp] = hashlib.file_digest(stream, "sha256").hexdigest()
    return known[stamp]
