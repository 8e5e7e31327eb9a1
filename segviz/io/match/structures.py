"""A folder with one binary file per structure, as one segmentation."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from segviz.core.errors import InputError, NotAMaskError
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.region import Region
from segviz.core.segmentation import Coding, Segmentation, Storage
from segviz.io import formats
from segviz.io.contours import Contours
from segviz.io.decode.masks import apply_axes_option, decode_mask
from segviz.io.file import File, Folder
from segviz.io.match import geometry
from segviz.io.options import ReadOptions, Role

_READERS_AT_ONCE = 4
_TAG = re.compile(r"^(mask|seg|struct|structure)[_ -](?=.)|(?<=.)[_ -](mask|seg)$", re.IGNORECASE)


def read_structures(folder: Folder, role: Role, options: ReadOptions) -> Segmentation:
    files = [file for file in folder.files if file.suffix in formats.SUFFIXES]

    def read(file: File) -> Segmentation | None:
        content = formats.read(file)
        if isinstance(content, Contours):
            raise InputError(
                f"{file.name} holds contours, which name their own structures. Score it without ",
                Option("structures"),
                ".",
            )
        try:
            mask = decode_mask(apply_axes_option(content, role, options), role, options)
        except NotAMaskError:
            return None
        if len(mask.labels) > 1:
            raise InputError(
                f"{file.name} holds {len(mask.labels)} labels, but a structure's file holds one. "
                "Move it out of the folder, or score it without ",
                Option("structures"),
                ".",
            )
        return mask.move_to(mask.grid, Region.compact)  # lets the file's full array go

    with ThreadPoolExecutor(_READERS_AT_ONCE) as pool:
        masks = {
            file: mask for file, mask in zip(files, pool.map(read, files), strict=True) if mask
        }
    if not masks:
        raise InputError(f"{folder.name} holds no mask files, so it has no structures.")
    first = next(iter(masks.values()))
    names = _name_structures(list(masks))
    regions, notes = {}, []
    ignored: list[Region] = []
    for label, mask in enumerate(masks.values(), 1):
        mask = geometry.align(mask, first.grid, first.source, options)
        regions[label] = mask.region(mask.labels[0] if mask.labels else 1)
        ignored += filter(None, [mask.ignored])
        notes += [replace(note, is_of_one_file=True) for note in mask.reading_notes]
    notes += [
        Note(NoteCode.SKIPPED_IMAGE, {"file": file.stem}) for file in files if file not in masks
    ]
    merged = replace(
        first,
        regions=regions,
        source=folder.name,
        names=dict(enumerate(names, 1)),
        colours={},
        reading_notes=tuple(dict.fromkeys(notes)),
        storage=Storage(
            Coding.STRUCTURES,
            kept_axes=first.storage.kept_axes,
            doubt=first.storage.doubt,
            grid=first.storage.grid,
            nifti_geometry=first.storage.nifti_geometry,
        ),
    )
    return merged.ignore(Region.union(ignored)) if ignored else merged


def _name_structures(files: list[File]) -> list[str]:
    """The files' stems, less a tag such as ``mask_`` if all carry one."""
    names = [file.stem for file in files]
    if all(map(_TAG.search, names)):
        names = [_TAG.sub("", name) for name in names]
    seen: dict[str, File] = {}
    for file, name in zip(files, names, strict=True):
        if (twin := seen.setdefault(name.casefold(), file)) is not file:
            raise InputError(f"{twin.name} and {file.name} name the same structure. Keep one.")
    return names
