"""Reading one mask, or a reference with each of its predictions."""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace

from segviz.core.both import Both
from segviz.core.case import Case
from segviz.core.consensus import Consensus
from segviz.core.errors import InputError
from segviz.core.grid import format_shape
from segviz.core.lazy import lazy
from segviz.core.notes import NoteCode
from segviz.core.segmentation import Segmentation
from segviz.core.skeleton import SkeletonCache
from segviz.core.threads import run_for_both
from segviz.io.arrays import Content
from segviz.io.contours import Canvas, Contours
from segviz.io.decode.axes import infer_both_axes
from segviz.io.decode.maps import match_channels
from segviz.io.decode.masks import apply_axes_option, apply_axes_to_roi, decode_mask
from segviz.io.decode.object_planes import confirm_volume
from segviz.io.match.annotation_classes import borrow_classes, finish_annotations, select_objects
from segviz.io.match.assembly import apply_spacing, assemble_case, clean_case
from segviz.io.match.canvas import (
    ask_for_image,
    make_canvas,
    rasterise,
    read_canvas,
    require_placed,
)
from segviz.io.match.correspondence import require_correspondence_alone
from segviz.io.match.instances import group_instances
from segviz.io.match.label_encoding import Interpretation, has_choice, renumber_cases
from segviz.io.match.label_selection import apply_names
from segviz.io.match.map_sources import choose_meanings
from segviz.io.match.nnunet import Archive
from segviz.io.match.panel import Panel
from segviz.io.match.structure_choice import require_choice
from segviz.io.match.structures import read_structures
from segviz.io.match.value_summary import MISSING, ValueSummary
from segviz.io.options import ROLES, ReadOptions, Role
from segviz.io.raster import Medium, Raster
from segviz.io.sources import FileSource, MaskSource, get_folder

_MANY_VOXELS = 4_000_000
Shape = tuple[int, ...]


def read_mask(source: MaskSource, image: MaskSource | None, options: ReadOptions) -> Segmentation:
    """Read one mask by itself, as a reference is read."""
    content = _read_content(source, "reference", options)
    if isinstance(content, Contours):
        content = rasterise(content, read_canvas(image) if image else None, options)
        require_placed(content)
    content = apply_axes_option(content, "reference", options)
    mask = _name_labels(decode_mask(content, "reference", options), "reference", options)
    return replace(mask, grid=apply_spacing(mask, options), storage=replace(mask.storage, doubt=""))


class CaseReader:
    """Reads predictions against one reference, which is read and thinned only once for them all."""

    def __init__(
        self,
        reference: MaskSource,
        roi: MaskSource | None,
        options: ReadOptions,
        image: MaskSource | None = None,
    ) -> None:
        self._reference, self._roi, self._options, self._image = reference, roi, options, image
        self._references: dict[tuple[str | None, object], Segmentation] = {}
        self._skeletons = SkeletonCache()
        self._observers: dict[MaskSource, tuple[Case, Interpretation]] = {}

    def with_options(self, options: ReadOptions) -> "CaseReader":
        """Go on with another model's threshold, and with all that has been read so far."""
        reader = copy.copy(self)
        reader._options = options
        return reader

    def read(self, prediction: MaskSource | None, settled: Interpretation | None = None) -> Case:
        """Read a case as its cohort has ``settled``, or else by itself, which may ask."""
        masks, read = self.read_masks(prediction, settled)
        if read.renumberings:
            return self.assemble(masks, read)
        masks, read = self.settle_values_alone(prediction, masks, read)
        case = self.assemble(masks, self.renumber_alone(read), may_ask=True)
        require_correspondence_alone(case, read.summaries, self._options)
        return case

    def read_settled(
        self, prediction: MaskSource | None, settled: Interpretation | None
    ) -> tuple[Both[Segmentation], Interpretation]:
        """Like :meth:`read_masks`, but what the cohort has not settled is settled alone."""
        masks, read = self.read_masks(prediction, settled)
        if read.renumberings:
            return masks, read
        masks, read = self.settle_values_alone(prediction, masks, read)
        return masks, self.renumber_alone(read)

    def read_observer(
        self, source: MaskSource, settled: Interpretation | None
    ) -> tuple[Case, Interpretation]:
        """Read a member of a :class:`Panel`, once for all the rows in which it votes.

        A soft mask is cut at half and every detection counts, so no threshold moves the consensus.
        """
        kept = self._observers.get(source)
        if kept is None or (settled and settled != kept[1]):
            uncut = replace(self._options, threshold=None)
            masks, read = self.with_options(uncut).read_settled(source, settled)
            options = uncut.with_values(read.values)
            case = assemble_case(masks, read, self._place_roi(masks), options, keeps_void=True)
            kept = self._observers[source] = case, read
        return kept

    def read_masks(
        self, prediction: MaskSource | None, settled: Interpretation | None = None
    ) -> tuple[Both[Segmentation], Interpretation]:
        """Read both masks, and summarise them. A missing prediction is empty.

        The result has renumberings only if ``settled`` was decided for these very values.
        """
        read = settled or Interpretation()
        options = self._options.with_values(read.values)
        masks = self._read_pair(prediction, options) if prediction else self._read_alone(options)
        summaries = tuple(map(ValueSummary.of, masks))
        if read.renumberings and summaries == read.summaries:
            return masks, read
        return masks, Interpretation(read.values, summaries, evidence=read.evidence or summaries)

    def settle_values_alone(
        self, prediction: MaskSource | None, masks: Both[Segmentation], read: Interpretation
    ) -> tuple[Both[Segmentation], Interpretation]:
        """Read the masks again if, taken as their whole sources, their values mean otherwise."""
        if read.values:
            return masks, read
        (values,) = choose_meanings(read.evidence[:1], read.evidence[1:], self._options)
        return (
            self.read_masks(prediction, replace(read, values=values)) if values else (masks, read)
        )

    def renumber_alone(self, read: Interpretation) -> Interpretation:
        (settled,) = renumber_cases([read], self._options)
        if has_choice([settled], self._options):
            require_choice([[settled.list_labels(self._options)]], self._options)
        return settled

    def assemble(
        self, masks: Both[Segmentation], interpretation: Interpretation, *, may_ask: bool = False
    ) -> Case:
        options = self._options.with_values(interpretation.values)
        roi = self._place_roi(masks)
        case = assemble_case(masks, interpretation, roi, options, may_ask=may_ask)
        return clean_case(replace(case, reference_skeletons=self._skeletons), options)

    def assemble_with_consensus(
        self,
        masks: Both[Segmentation],
        interpretation: Interpretation,
        voters: Mapping[str, Case],
        consensus: Consensus,
    ) -> Case:
        """The consensus is cleaned as a reference is, and the votes are not."""
        options = self._options.with_values(interpretation.values)
        case = assemble_case(masks, interpretation, self._place_roi(masks), options)
        counted = {*case.labels, *interpretation.shared}
        case = Panel.around(case, voters).apply_consensus(consensus)
        if interpretation.shared:  # an observer may well share a couch with the reference
            case = replace(case, labels=tuple(x for x in case.labels if x in counted))
        return clean_case(replace(case, reference_skeletons=self._skeletons), options)

    @lazy
    def _reference_content(self) -> Content | Contours:
        """Contours remain only if they have to take the grid of each prediction."""
        content = _read_content(self._reference, "reference", self._options)
        if isinstance(content, Contours) and content.grid:
            return rasterise(content, None, self._options)
        if isinstance(content, Contours) and self._image:
            return rasterise(content, read_canvas(self._image), self._options)
        return content

    @lazy
    def _roi_content(self) -> Content | Contours | None:
        return self._roi.read() if self._roi else None

    def _place_roi(self, masks: Both[Segmentation]) -> Content | None:
        roi = self._roi_content
        if isinstance(roi, Contours):
            return rasterise(roi, make_canvas(masks.reference), self._options)
        return roi and apply_axes_to_roi(roi, self._options)

    def _place_contours(
        self, reference: Content | Contours, prediction: Content | Contours
    ) -> tuple[Content, Content]:
        def find_canvas(other: Content | Contours, role: Role) -> Canvas | None:
            if isinstance(other, Contours):
                return Canvas(other.grid, other.source) if other.grid else None
            return make_canvas(apply_axes_option(other, role, self._options))

        if isinstance(reference, Contours):
            reference = rasterise(reference, find_canvas(prediction, "prediction"), self._options)
        if isinstance(prediction, Contours):
            prediction = rasterise(prediction, find_canvas(reference, "reference"), self._options)
        return reference, prediction

    def _decode_reference(self, content: Content, options: ReadOptions) -> Segmentation:
        key = (
            options.get_values("reference"),
            content.axes if isinstance(content, Raster) else content,
        )
        if key not in self._references:
            mask = decode_mask(content, "reference", options)
            self._references[key] = _name_labels(mask, "reference", options)
        return self._references[key]

    def _read_alone(self, options: ReadOptions) -> Both[Segmentation]:
        content = self._reference_content
        if isinstance(content, Contours):
            raise InputError(*ask_for_image(content.source))
        content = apply_axes_option(content, "reference", options)
        reference = self._decode_reference(content, options)
        storage = replace(reference.storage, white=None, form=MISSING, has_scores=False)
        empty = Segmentation({}, reference.grid, names=reference.names, storage=storage)
        return Both(reference, empty.add_note(NoteCode.MISSING_PREDICTION))

    def _read_pair(self, source: MaskSource, options: ReadOptions) -> Both[Segmentation]:
        """Read each mask by itself. The other only helps to tell channels from space."""
        contents = run_for_both(
            lambda: self._reference_content,
            lambda: _read_content(source, "prediction", options),
            is_large=isinstance(source, FileSource),
        )
        stored = self._place_contours(*contents)
        reference, prediction = (
            apply_axes_option(content, role, options)
            for content, role in zip(stored, ROLES, strict=True)
        )
        has_letters = any(options.get_axes(role)[0] for role in ROLES)
        # The letters may instead be meant for the files of structures, or for the roi.
        may_fit_others = options.structures or _has_pages(self._roi_content)
        if has_letters and (reference, prediction) == stored and not may_fit_others:
            shapes = " and ".join(format_shape(_get_stored_shape(each)) for each in stored)
            raise InputError(
                f"axes {options.axes!r} fits neither mask ({shapes}). "
                "Give one letter per axis. For a file that names its own, write prediction=xyz."
            )
        reference, prediction = infer_both_axes(reference, prediction)
        confirm_volume(reference, options)
        archive = Archive.find(source, prediction)
        truth, mask = run_for_both(
            lambda: self._decode_reference(reference, options),
            lambda: (
                archive.decode(options)
                if archive
                else decode_mask(prediction, "prediction", options)
            ),
            is_large=math.prod(_get_stored_shape(reference)) > _MANY_VOXELS,
        )
        mask = archive.orient(mask, truth.grid, options) if archive else mask
        mask = borrow_classes(match_channels(mask, truth, options), truth, options)
        return finish_annotations(truth, _name_labels(mask, "prediction", options), options)


def _name_labels(mask: Segmentation, role: Role, options: ReadOptions) -> Segmentation:
    """Names are those of classes, so objects are first grouped into theirs."""
    if mask.drawing:
        mask = select_objects(mask, role, options)
        return mask if mask.drawing and mask.drawing.classes.names else apply_names(mask, options)
    return apply_names(group_instances(mask, role, options), options)


def _read_content(source: MaskSource, role: Role, options: ReadOptions) -> Content | Contours:
    if options.structures and (folder := get_folder(source)) and not source.needs_grid:
        return read_structures(folder, role, options)
    return source.read()


def _has_pages(content: Content | Contours | None) -> bool:
    return isinstance(content, Raster) and content.medium is Medium.PICTURE and "z" in content.axes


def _get_stored_shape(content: Content) -> Shape:
    return content.array.shape if isinstance(content, Raster) else content.grid.shape
