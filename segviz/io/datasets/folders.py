"""From folders to a list of cases."""

from collections import defaultdict
from collections.abc import Mapping

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.probability import HALF
from segviz.io import formats
from segviz.io.datasets.filenames import pair_names
from segviz.io.datasets.inputs import CaseInputs, Input
from segviz.io.file import File, Folder
from segviz.io.options import ReadOptions
from segviz.io.sources import Source, located


def is_cohort(source: Source, options: ReadOptions) -> bool:
    """Whether a source holds many cases. With ``structures``, a folder of masks is one case."""
    source = located(source)
    return isinstance(source, Folder) and not (options.structures and _list_masks(source))


def pair_folders(
    reference: Source, predictions: Mapping[str, Source], image: Source | None, options: ReadOptions
) -> list[CaseInputs]:
    """A prediction without a reference is listed too, as an entry that has none."""
    references = list_cases(reference, options)
    images, rois = (pair_companions(each, list(references)) for each in (image, options.roi))
    entries = []
    for model, source in predictions.items():
        predicted = list_cases(source, options)
        partners = pair_names(list(references), list(predicted))
        if not partners:
            raise InputError(
                f"No name in {located(source).name} matches one in {located(reference).name} "
                f"(such as {next(iter(predicted))} and {next(iter(references))}). "
                "List the pairs in a table, and give it with ",
                Option("manifest"),
                ".",
            )
        entries += [
            CaseInputs(
                model,
                case,
                mask,
                predicted.get(partners.get(case, "")),
                images.get(case),
                rois.get(case),
            )
            for case, mask in references.items()
        ]
        paired = set(partners.values())
        strays = {name: mask for name, mask in predicted.items() if name not in paired}
        entries += [
            CaseInputs(model, name + "*" * (name in references), None, mask)
            for name, mask in strays.items()
        ]
    return entries


def list_cases(source: Source, options: ReadOptions) -> dict[str, Input]:
    folder = located(source)
    if not isinstance(folder, Folder):
        name = folder.name if isinstance(folder, File) else "An array"
        is_there = not isinstance(folder, File) or folder.path is None or folder.path.exists()
        raise InputError(
            f"{name} is not a folder. Give folders only, or files only."
            if is_there
            else f"{name} does not exist. Check the path."
        )
    if options.structures and not _list_masks(folder):
        cases: dict[str, Input] = {
            each.stem: each for each in folder.subfolders() if _list_masks(each)
        }
    else:
        cases = {stem: _choose_file(files, options) for stem, files in _list_masks(folder).items()}
    if not cases:
        if any(map(_list_masks, folder.subfolders())):
            raise InputError(
                f"{folder.name} holds masks only in subfolders. If each is a case with one file "
                "per structure, give ",
                Option("structures", True),
                "; otherwise list the pairs in a table, and give it with ",
                Option("manifest"),
                ".",
            )
        raise InputError(f"{folder.name} holds no mask files.")
    return cases


def pair_companions(source: Source | None, cases: list[str]) -> dict[str, Input]:
    """Each case's image or region of interest: its own from a folder, or one file for all."""
    source = located(source)
    if source is None:
        return {}
    if isinstance(source, File):
        return dict.fromkeys(cases, source)
    if not isinstance(source, Folder):
        raise InputError(
            "For a cohort, the image and the roi are a file or a folder, not an array."
        )
    found: dict[str, Input] = {each.stem: each for each in source.subfolders()}
    found |= {stem: files[0] for stem, files in _list_masks(source).items()}
    partners = pair_names(cases, list(found), is_strict=False)
    return {case: found[name] for case, name in partners.items()}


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
            or options.parse_threshold() != HALF
        )
        return next(file for file in files if (file in archives) == wants_maps)
    if len(files) > 1:
        raise InputError(
            f"{files[0].name} and {files[1].name} are the same case, so pairing is ambiguous. "
            "Keep one, or list the pairs in a table, and give it with ",
            Option("manifest"),
            ".",
        )
    return files[0]
