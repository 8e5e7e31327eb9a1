"""The cases that a folder holds."""

import re
from collections import defaultdict

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.probability import HALF
from segviz.io import formats
from segviz.io.datasets.filenames import USE_A_MANIFEST
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.file import File, Folder
from segviz.io.formats.dicom_folders import (
    holds_slices,
    holds_structure_set,
    is_one_patient,
    list_structure_sets,
)
from segviz.io.options import ReadOptions
from segviz.io.sources import FileSource, MaskSource


def holds_cases(folder: Folder, options: ReadOptions) -> bool:
    """A patient's export is one case, and with ``structures`` so is a folder of masks."""
    if is_one_patient(folder):
        return False
    if options.structures and _list_masks(folder):
        return len(list_structure_sets(folder)) > 1  # each of which has many structures
    return True


def list_folder_cases(folder: Folder, options: ReadOptions) -> dict[str, File | Folder]:
    masks = {stem: _choose_file(files, options) for stem, files in _list_masks(folder).items()}
    subfolders = list(folder.list_subfolders())
    if any(map(holds_structure_set, subfolders)):  # A patient who lacks one must not vanish.
        patients = {x.stem: x for x in subfolders if holds_structure_set(x) or _holds_images(x)}
        cases: dict[str, File | Folder] = {**patients, **masks}
        return dict(sorted(cases.items()))
    if masks:
        return {**masks}
    subfolders = [each for each in subfolders if _list_masks(each)]
    if not subfolders:
        raise InputError(f"{folder.name} holds no mask files.")
    if not options.structures:
        raise InputError(
            f"{folder.name} holds masks only in subfolders. If each is a case with one file per "
            "structure, give ",
            Option("structures", True),
            ". Otherwise ",
            *USE_A_MANIFEST,
        )
    return {each.stem: each for each in subfolders}


def list_folder_companions(folder: Folder, role: str) -> dict[str, File | Folder]:
    """List images or regions of interest. A subfolder may be a DICOM series."""
    series = {each.stem: each for each in folder.list_subfolders()}
    files = {
        # A roi changes the scores, so it is never picked from several.
        stem: twins[0] if role == "image" else _choose_file(twins, ReadOptions())
        for stem, twins in _list_masks(folder).items()
    }
    return {**series, **files}


def list_channels(inputs: CaseInputs) -> dict[str, MaskSource]:
    """Find the files of a case's scan that are named as nnU-Net does, by their numbers."""
    image, name = inputs.image, inputs.case
    if not (image and image.path and image.path.is_file() and image.stem == f"{name}_0000"):
        return {}
    return {
        found[1]: FileSource(files[0])
        for stem, files in _list_masks(Folder.at(image.path.parent)).items()
        if (found := re.fullmatch(rf"{re.escape(name)}_(\d{{4}})", stem))
    }


def _holds_images(folder: Folder) -> bool:
    return bool(_list_masks(folder)) or holds_slices(folder)


def _list_masks(folder: Folder) -> dict[str, list[File]]:
    by_stem = defaultdict(list)
    for file in folder.files:
        if file.suffix in formats.SUFFIXES:
            by_stem[file.stem].append(file)
    return by_stem


def _choose_file(files: list[File], options: ReadOptions) -> File:
    archives = [file for file in files if file.suffix == ".npz"]
    if len(files) == 2 and len(archives) == 1:  # nnU-Net saves probabilities beside each mask
        wants_maps = (
            options.get_values("prediction") not in (None, "labels")
            or options.parse_thresholds().shared != HALF
        )
        return next(file for file in files if (file in archives) == wants_maps)
    if len(files) > 1:
        raise InputError(
            f"{files[0].name} and {files[1].name} are the same case, so pairing is ambiguous. "
            "Keep one, or ",
            *USE_A_MANIFEST,
        )
    return files[0]
