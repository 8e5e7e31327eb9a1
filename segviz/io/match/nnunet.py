"""nnU-Net's archive of probabilities, which records neither its orientation nor its classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from segviz.core.errors import InputError
from segviz.core.grid import Grid, match_axes
from segviz.core.messages import Option
from segviz.core.notes import NoteCode
from segviz.core.region import count_unions
from segviz.core.segmentation import Segmentation
from segviz.io import formats
from segviz.io.arrays import Content
from segviz.io.decode.masks import decode_mask
from segviz.io.file import File
from segviz.io.label_table import LabelTable, read_label_table
from segviz.io.options import ReadOptions
from segviz.io.raster import Raster
from segviz.io.sources import FileSource, MaskSource

_SAME_MASK = 0.5  # IoU; postprocessing may have removed parts of the mask beside an archive


@dataclass(frozen=True)
class Archive:
    """``dataset`` is the dataset.json that nnU-Net left with it, and ``table`` is its content."""

    raster: Raster
    path: Path | None
    dataset: Path | None
    table: LabelTable

    @classmethod
    def find(cls, source: MaskSource, content: Content) -> "Archive | None":
        """Give ``None`` for any other kind of prediction."""
        file = source.file if isinstance(source, FileSource) else None
        is_npz = isinstance(file, File) and file.suffix == ".npz"
        if not (is_npz and isinstance(content, Raster) and content.axes == "czyx"):
            return None
        dataset = _find_dataset(source.path) if source.path else None
        table = read_label_table(dataset) if dataset else LabelTable()
        return cls(content, source.path, dataset, table)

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
                Option("names", str(self.dataset) if self.table.unions else None),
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
        """Undo the turn to RAS that the reader NibabelIOWithReorient gives to every scan."""
        if options.as_stored or options.get_axes("prediction")[1]:
            return mask
        beside = self._read_mask_beside()
        grid = beside.grid if beside else reference
        is_ras = True in (self.table.is_ras, options.label_table.is_ras)
        if grid.directions is None or grid.ndim != mask.grid.ndim:
            return mask
        as_stored = mask.reorient(tuple(reversed(range(grid.ndim))))
        world = match_axes(grid.directions)
        order = tuple(sorted(world).index(each) for each in world)
        flipped = tuple(np.flatnonzero(grid.directions[world, range(grid.ndim)] < 0).tolist())
        if not (is_ras or beside) or (order == tuple(sorted(order)) and not flipped):
            return mask
        turned = as_stored.reorient(order, flipped)
        if beside:
            stored_fit, turned_fit = (_measure_fit(each, beside) for each in (as_stored, turned))
            if stored_fit != turned_fit and max(stored_fit, turned_fit) > _SAME_MASK:
                is_ras = turned_fit > stored_fit
        if not is_ras:
            return mask
        placed = replace(turned, grid=grid) if turned.grid.shape == grid.shape else turned
        return placed.add_note(
            NoteCode.REORIENTED,
            Option("axes", "stored"),
            stored="RAS",
            wanted=str(grid.orientation),
        )

    def _read_mask_beside(self) -> Segmentation | None:
        paths = [self.path.with_suffix(end) for end in (".nii.gz", ".nii")] if self.path else []
        for path in filter(Path.is_file, paths):
            content = formats.read(File.at(path))
            return decode_mask(content, "prediction", ReadOptions(values="labels"))
        return None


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


def _find_dataset(archive: Path) -> Path | None:
    """nnU-Net copies it to the predictions, and keeps it above fold_0/validation."""
    folder = archive.parent
    path = (folder.parent.parent if folder.name == "validation" else folder) / "dataset.json"
    return next(filter(Path.is_file, (folder / "dataset.json", path)), None)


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
