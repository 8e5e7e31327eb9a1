"""nnU-Net's archive of probabilities, which records neither its orientation nor its classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from segviz.core.errors import AmbiguityError, InputError
from segviz.core.grid import Grid, match_axes
from segviz.core.messages import Option
from segviz.core.notes import NoteCode
from segviz.core.region import count_unions
from segviz.core.segmentation import Segmentation
from segviz.io import formats
from segviz.io.arrays import Content
from segviz.io.contours import Contours
from segviz.io.decode.masks import decode_mask
from segviz.io.file import File
from segviz.io.label_table import LabelTable, read_label_table
from segviz.io.options import IN_RAS, NATIVE, ReadOptions
from segviz.io.raster import Raster
from segviz.io.sources import FileSource, MaskSource

_SAME_MASK = 0.5  # IoU; postprocessing may have removed parts of the mask beside an archive


@dataclass(frozen=True)
class Archive:
    """``dataset`` is the dataset.json that nnU-Net left with it, and ``table`` is its content."""

    raster: Raster
    file: File
    dataset: File | None
    table: LabelTable

    @classmethod
    def find(cls, source: MaskSource, content: Content) -> "Archive | None":
        """Give ``None`` for any other kind of prediction."""
        file = source.file if isinstance(source, FileSource) else None
        if not (isinstance(file, File) and file.suffix == ".npz"):
            return None
        if not (isinstance(content, Raster) and content.axes == "czyx"):
            return None
        dataset = file.find_dataset()
        return cls(content, file, dataset, read_label_table(dataset) if dataset else LabelTable())

    def decode(self, options: ReadOptions) -> Segmentation:
        """Read the channels as classes, or as the regions that the ``names`` option lists."""
        regions, count = tuple(options.label_table.unions.values()), len(self.raster.array)
        if len(regions) == count and self._may_hold_regions(options):
            independent = options.with_values({"prediction": "independent"})
            mask = decode_mask(self.raster, "prediction", independent)
            notes = [n for n in mask.reading_notes if n.code is not NoteCode.INDEPENDENT_CHANNELS]
            storage = replace(mask.storage, regions=regions)
            mask = replace(mask, reading_notes=tuple(notes), storage=storage)
            return mask.add_note(NoteCode.NNUNET_REGIONS)
        mask = decode_mask(self.raster, "prediction", options)
        is_stated = options.get_values("prediction") in ("independent", "sigmoid")
        if not is_stated and (self.table.unions or mask.storage.form == "independent"):
            raise InputError(
                f"{mask.source} seems to hold one channel for each of nnU-Net's regions. "
                "Give the dataset.json that lists them with ",
                Option("names", self.dataset.name if self.dataset and self.table.unions else None),
                ". If the channels are the labels 1, 2 and so on, give ",
                Option("values", "independent"),
                ".",
            )
        return mask

    def _may_hold_regions(self, options: ReadOptions) -> bool:
        """Unions that were typed for a dataset of plain classes may be as many as its channels."""
        if self.dataset:
            return bool(self.table.unions)
        labels = {label for members in options.label_table.unions.values() for label in members}
        if len(self.raster.array) != len(labels) + 1:
            return True
        return decode_mask(self.raster, "prediction", options).storage.form == "independent"

    def orient(self, mask: Segmentation, reference: Grid, options: ReadOptions) -> Segmentation:
        """Undo the turn to RAS that some of nnU-Net's readers give to every scan.

        The scan's grid is that of the mask beside the archive, or else the reference's.
        """
        if options.as_stored or options.get_axes("prediction")[1]:
            return mask
        beside = self._read_mask_beside()
        grid = beside.grid if beside else reference
        if grid.directions is None or grid.ndim != mask.grid.ndim:
            return mask
        as_stored = mask.reorient(tuple(reversed(range(grid.ndim))))
        # A reference without an orientation is matched with the archive's own axes.
        if beside and reference.directions is not None and as_stored.grid.shape == grid.shape:
            mask = replace(as_stored, grid=grid)
        world = match_axes(grid.directions)
        order = tuple(sorted(world).index(each) for each in world)
        flipped = tuple(np.flatnonzero(grid.directions[world, range(grid.ndim)] < 0).tolist())
        if order == tuple(sorted(order)) and not flipped:
            return mask
        turned = as_stored.reorient(order, flipped)
        is_ras = _match_mask_beside(as_stored, turned, beside) if beside else None
        if is_ras is None:
            is_ras = self._find_stated_turn(options)
        if is_ras is None and beside and _are_alike(as_stored, turned):
            is_ras = False  # so that an empty case does not ask where the others need not
        if is_ras is None and [as_stored.grid.shape, turned.grid.shape].count(grid.shape) == 1:
            is_ras = turned.grid.shape == grid.shape
        if is_ras is None:
            raise AmbiguityError(
                f"{mask.source} records no orientation, and its scan's is {grid.orientation}. "
                "Give nnU-Net's dataset.json with ",
                Option("names"),
                ". Without it, give ",
                Option("axes", f"prediction={NATIVE}"),
                " if nnU-Net used its default reader, or ",
                Option("axes", f"prediction={IN_RAS}"),
                " if it used one that reorients, such as NibabelIOWithReorient.",
            )
        if not is_ras:
            return mask
        placed = replace(turned, grid=grid) if turned.grid.shape == grid.shape else turned
        return placed.add_note(
            NoteCode.REORIENTED,
            Option("axes", "stored"),
            stored="RAS",
            wanted=str(grid.orientation),
        )

    def _find_stated_turn(self, options: ReadOptions) -> bool | None:
        """The option comes last, because one answer serves all models of a run."""
        stated = (self.table.is_ras, options.label_table.is_ras)
        return True in stated if {True, False} & {*stated} else options.are_archives_ras

    def _read_mask_beside(self) -> Segmentation | None:
        if (file := self.file.find_mask_beside()) is None:
            return None
        content = formats.read(file)
        if isinstance(content, Contours):
            return None
        return decode_mask(content, "prediction", ReadOptions(values="labels"))


def pick_regions(
    prediction: Segmentation, chosen: Mapping[int, tuple[str, Sequence[int]]]
) -> Segmentation:
    """Give each chosen label, which has a name and members, the channel of that region."""
    channels = {frozenset(each): at for at, each in enumerate(prediction.storage.regions, 1)}
    regions, maps = {}, {}
    for label, (_, members) in chosen.items():
        if (channel := channels.get(frozenset(members))) is None:
            raise InputError(
                f"{prediction.source} holds nnU-Net's regions, and {'+'.join(map(str, members))} "
                "is none of them. Choose among the regions with ",
                Option("labels"),
                ", or score the mask that nnU-Net wrote.",
            )
        regions[label] = prediction.region(channel)
        if channel in prediction.maps:
            maps[label] = prediction.maps[channel]
    return replace(prediction, regions=regions, maps=maps)


def _match_mask_beside(
    as_stored: Segmentation, turned: Segmentation, beside: Segmentation
) -> bool | None:
    """Whether the turned archive is the one that matches the mask, if the mask shows that."""
    stored_fit, turned_fit = (_measure_fit(each, beside) for each in (as_stored, turned))
    is_clear = stored_fit != turned_fit and max(stored_fit, turned_fit) > _SAME_MASK
    return turned_fit > stored_fit if is_clear else None


def _are_alike(as_stored: Segmentation, turned: Segmentation) -> bool:
    """Whether the turn changes no voxel of the mask, as in an empty or a symmetric one."""
    return as_stored.grid.shape == turned.grid.shape and all(
        region.overlap(turned.region(label)) == region.size
        for label, region in as_stored.regions.items()
    )


def _measure_fit(mask: Segmentation, beside: Segmentation) -> float:
    """The IoU of the two, label by label unless the channels are regions."""
    if mask.grid.shape != beside.grid.shape:
        return 0
    labels = sorted({*mask.labels, *beside.labels})
    groups = [[label] for label in labels] if mask.storage.form == "softmax" else [labels]
    shared = either = 0
    for group in groups:
        ours, theirs = ([each.region(label) for label in group] for each in (mask, beside))
        in_ours, in_theirs, in_either = count_unions(ours, theirs, mask.grid.shape)
        shared, either = shared + in_ours + in_theirs - in_either, either + in_either
    return shared / (either or 1)
