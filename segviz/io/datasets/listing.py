"""From the arguments of a run to its list of cases."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.formatting.text import list_first
from segviz.io.datasets.annotation_cases import CocoCases
from segviz.io.datasets.batches import split_batches
from segviz.io.datasets.collections import (
    Collection,
    has_cases,
    is_list_of_masks,
    is_path,
    name_paths,
)
from segviz.io.datasets.filenames import USE_A_MANIFEST
from segviz.io.datasets.inputs import DEFAULT_MODEL, CaseInputs, pair_masks
from segviz.io.datasets.manifest import add_manifest_columns, read_manifest
from segviz.io.file import Folder
from segviz.io.formats import SUFFIXES
from segviz.io.match.canvas import ask_for_image
from segviz.io.options import ReadOptions
from segviz.io.sources import FileSource, MaskLike, MaskSource, get_file, get_folder, make_source


def is_cohort(reference: MaskLike, options: ReadOptions) -> bool:
    return isinstance(reference, Mapping | list | tuple) or has_cases(reference, options)


def list_one_case(
    reference: MaskLike, predictions: MaskLike, image: MaskLike | None, options: ReadOptions
) -> list[CaseInputs]:
    """List one reference against each model. The items of a batch count as cases."""
    inputs = pair_masks(reference, predictions, image, options.roi)
    if not inputs:
        raise InputError("The dict of predictions is empty. Give at least one.")
    return list(split_batches(inputs, options))


def list_inputs(
    reference: MaskLike | None,
    predictions: MaskLike | None,
    image: MaskLike | None,
    manifest: str | os.PathLike[str] | None,
    options: ReadOptions,
) -> list[CaseInputs]:
    """List every model on every case, from any of the forms that ``evaluate`` takes."""
    if reference is None and manifest is not None:
        inputs = read_manifest(manifest)
        cases = Collection.of_names(sorted({each.case for each in inputs}))
    elif reference is None or not (models := _name_models(reference, predictions, options)):
        raise InputError(
            "Give a reference and at least one prediction, or a table of them with ",
            Option("manifest"),
            ".",
        )
    elif is_cohort(reference, options) or _is_coco_beside_cases(reference, models):
        cases = Collection.of(reference, "reference", options)
        cases, inputs = _pair_models(_add_pictured_cases(cases, image), models, options)
        if manifest is not None:
            inputs = add_manifest_columns(inputs, manifest)
    else:
        inputs = list_one_case(reference, models, image, options)
        return inputs if manifest is None else add_manifest_columns(inputs, manifest)
    images, image_notes = cases.pair_companions(image, "image", options)
    rois, roi_notes = cases.pair_companions(options.roi, "roi", options)
    inputs = [
        replace(
            each,
            image=each.image or images.get(each.case) or cases.pictures.get(each.case),
            roi=each.roi or rois.get(each.case),
        )
        for each in inputs
    ]
    if not cases.coco:  # which has looked for all its pictures at once
        inputs = [each.with_own_image() for each in inputs]
    _require_grids(inputs)
    for each in inputs:
        if options.roi is not None and each.reference and not each.roi:
            raise InputError(
                f"No region of interest (roi) matches the case {each.case}. "
                "Give one file for all cases, or one for each case."
            )
    bare = list(dict.fromkeys(each.case for each in inputs if each.reference and not each.image))
    if bare and image is not None and not is_list_of_masks(image):
        image_notes += (Note(NoteCode.UNPAIRED_IMAGES, {"cases": list_first(bare)}),)
    return [replace(each, notes=each.notes + roi_notes + image_notes) for each in inputs]


def _is_coco_beside_cases(reference: MaskLike, models: Mapping[str, MaskLike]) -> bool:
    """Then even a COCO file of one picture is a cohort, whose case keeps its name as it grows."""
    if not (is_path(reference) and CocoCases.find(make_source(reference, "the reference"))):
        return False
    sources = (make_source(x, "the prediction") for x in models.values() if is_path(x))
    return any(get_folder(each) or CocoCases.find(each) for each in sources)


def _add_pictured_cases(references: Collection, image: MaskLike | None) -> Collection:
    """Only a folder of pictures shows which cases have no YOLO file."""
    if references.yolo and (is_path(image) or isinstance(image, Folder)):
        folder = get_folder(make_source(image, "the image"))
        files = folder.files if folder else ()
        pictures = {x.stem: FileSource(x) for x in files if x.suffix in SUFFIXES}
        if pictures.keys() >= references.sources.keys():
            return replace(references, pictures=pictures).add_empty(pictures)
    return references


def _require_grids(inputs: list[CaseInputs]) -> None:
    """Ask once, where every case would fail for want of an image."""
    pairs = [(x.reference, x.prediction, x.image) for x in inputs if x.reference and x.prediction]
    if pairs and all(not image and x.needs_grid and y.needs_grid for x, y, image in pairs):
        raise InputError(*ask_for_image(pairs[0][0].name))


def _name_models(
    reference: MaskLike, predictions: MaskLike | None, options: ReadOptions
) -> Mapping[str, MaskLike]:
    if predictions is None:
        return {}
    if isinstance(predictions, Mapping):
        if _is_by_case(reference, predictions, options):
            return {DEFAULT_MODEL: predictions}
        return {str(model): masks for model, masks in predictions.items()}
    if not isinstance(predictions, list | tuple):
        return {make_source(predictions, "the prediction").stem or DEFAULT_MODEL: predictions}
    if all(map(is_path, predictions)) and not _is_list_of_files(reference, predictions, options):
        return name_paths([os.fspath(path) for path in predictions])
    if not is_cohort(reference, options):
        raise InputError(
            "The predictions are a list, but the reference is one mask. Give a list of references "
            "for several cases, or a dict of predictions by model name for several models."
        )
    return {DEFAULT_MODEL: predictions}


def _is_list_of_files(reference: MaskLike, paths: MaskLike, options: ReadOptions) -> bool:
    """Beside a list of references, a list of paths is one model's masks."""
    is_listed = isinstance(reference, list | tuple)
    return is_listed and not any(has_cases(path, options) for path in paths)


def _is_by_case(
    reference: MaskLike, predictions: Mapping[str, MaskLike], options: ReadOptions
) -> bool:
    """Tell whether a dict holds one model's masks by case, rather than models by name."""
    if not is_cohort(reference, options):
        return False
    values = list(predictions.values())
    if isinstance(reference, list | tuple):
        return not any(isinstance(value, list | tuple) for value in values)
    for value in values:
        if isinstance(value, Mapping) or is_list_of_masks(value):
            return False
        if has_cases(value, options):
            return False
    # A model's mistyped folder should be reported as missing, not as a case without a partner.
    return any(not is_path(value) or Path(value).expanduser().exists() for value in values)


def _pair_models(
    references: Collection, models: Mapping[str, MaskLike], options: ReadOptions
) -> tuple[Collection, list[CaseInputs]]:
    """Give also the references, with any empty ones that only the predictions have shown."""
    inputs: list[CaseInputs] = []
    everyone = references
    for model, given in models.items():
        if references.coco and is_path(given):
            _refuse_one_mask(references, make_source(given, "the prediction"))
        predictions = Collection.of(given, "prediction", options.for_model(model))
        own = list(_pair_model(references, model, predictions))
        inputs += own
        everyone = everyone.add_empty(each.case for each in own if each.reference)
    return everyone, inputs


def _refuse_one_mask(references: Collection, given: MaskSource) -> None:
    if get_file(given) and not (given.is_gone or CocoCases.find(given)):
        raise InputError(
            f"{references.name} holds many images, but {given.name} is not a COCO file or a "
            f"folder. To score one image, write {references.name}:{given.stem}"
        )


def _pair_model(
    references: Collection, model: str, predictions: Collection
) -> Iterator[CaseInputs]:
    """A prediction without a reference is listed too."""
    partners, notes = references.pair_with(predictions, "prediction")
    if not partners:
        raise InputError(
            f"No name in {predictions.name} matches one in {references.name} (such as "
            f"{next(iter(predictions.sources))} and {next(iter(references.sources))}). "
            "A number, a side or a phase that differs may mean another case. If the cases are "
            "the same, rename the files, or ",
            *USE_A_MANIFEST,
        )
    if predictions.yolo:
        partners = {case: partners.get(case, case) for case in references.sources}
    if references.yolo and not references.pictures:
        paired = set(partners.values())
        bare = [x for x in predictions.sources if x not in paired and x not in references.sources]
        references, partners = references.add_empty(bare), partners | {x: x for x in bare}
    predictions = predictions.add_empty(partners.values())
    for case, reference in references.sources.items():
        prediction = predictions.sources[partners[case]] if case in partners else None
        if reference or prediction:
            yield CaseInputs(model, case, reference, prediction, notes=notes)
    paired = set(partners.values())
    for name, prediction in predictions.sources.items():
        if prediction and name not in paired:
            case = f"{name}*" if name in references.sources else name
            yield CaseInputs(model, case, None, prediction)
