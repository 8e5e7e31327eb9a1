"""DICOM segmentations, structure sets and images, through pydicom.

highdicom's volumes do not serve here. They refuse a tilted gantry, a series whose SOP class was
blanked by an anonymiser, and a segment without a label, and they are slower.
"""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from segviz.core.arrays import Array, Floats
from segviz.core.errors import InputError
from segviz.core.grid import Grid
from segviz.core.notes import Note, NoteCode
from segviz.core.region import Region, split_labels
from segviz.core.segmentation import DicomOrigin, Segmentation, Storage
from segviz.io.contours import Canvas, Contours
from segviz.io.file import File
from segviz.io.formats import rtstruct
from segviz.io.raster import Medium, Raster, check_size, make_ras_affine

try:
    import pydicom
    from pydicom.filereader import read_partial
    from pydicom.pixels.utils import iter_pixels

    from segviz.io.formats.dicom_codecs import check_decoder
except ImportError:
    raise InputError(
        'is DICOM, which needs an extra. In the segviz folder: pip install ".[dicom]"'
    ) from None

# Scanners break the standard's small print all the time; none of it touches pixels or geometry.
warnings.filterwarnings("ignore", category=UserWarning, module="pydicom")

_ON_SLICE = 0.1  # of a step
_SAME_DEPTH = 0.005  # mm
_LAST_HEADER_TAG = 0x30060020  # the names of the structures, which come before their contours
_NO_SCANS = "SEG", "RTDOSE", "RTIMAGE"


@dataclass(frozen=True)
class _Frame:
    own: Any
    shared: Any

    def get_group(self, name: str) -> Any:
        """The frame's own functional group, or else the one that all share, or else no facts."""
        return (self.own.get(name) or self.shared.get(name) or [{}])[0]


def read(file: File) -> Raster | Segmentation | Contours:
    dataset = _read_dataset(file)
    if dataset.get("Modality") == "RTSTRUCT":
        return rtstruct.read(dataset)
    if "TotalPixelMatrixRows" in dataset:
        raise InputError(
            "is of a microscope slide, whose tiles segviz does not put together. "
            "Export the region that you want to score as TIFF or PNG."
        )
    if "Rows" not in dataset:
        kind = dataset.SOPClassUID.name if dataset.get("SOPClassUID") else "no stated kind"
        raise InputError(f"is DICOM without pixels ({kind}). Give a SEG, an RTSTRUCT or an image.")
    if "SegmentSequence" in dataset:
        return _read_segmentation(dataset)
    return _read_image([dataset])


def read_series(files: Sequence[File]) -> Raster:
    return _read_image([_read_dataset(file) for file in files])


def read_series_canvas(files: Sequence[File]) -> Canvas:
    """Read where a series lies, without decoding its pixels."""
    slices = [_read_header(file) for file in files]
    if int(slices[0].get("NumberOfFrames", 1)) > 1 or "ImagePositionPatient" not in slices[0]:
        raise InputError("has no single slices with a position each. Convert it to NIfTI.")
    return Canvas(_place_series(slices)[1], "", _get_origin(slices[0]))


def describe(file: File) -> tuple[str, bool, frozenset[str], frozenset[str]]:
    """Give the modality, whether it is a slice of a scan, its series and its frames."""
    dataset = _read_header(file)
    modality = str(dataset.get("Modality", ""))
    if modality == "RTSTRUCT":
        rois = dataset.get("StructureSetROISequence") or ()
        frames = frozenset(str(each.get("ReferencedFrameOfReferenceUID")) for each in rois)
        return modality, False, rtstruct.list_series(dataset), frames
    is_scout = "LOCALIZER" in (dataset.get("ImageType") or ())
    frame, series = _get_origin(dataset)
    is_slice = "Rows" in dataset and modality not in _NO_SCANS and not is_scout
    return modality, is_slice, frozenset([series]), frozenset([frame])


def _get_origin(dataset: Any) -> DicomOrigin:
    keywords = "FrameOfReferenceUID", "SeriesInstanceUID"
    return DicomOrigin(*(str(dataset.get(keyword) or "") for keyword in keywords))


def _read_dataset(file: File) -> Any:
    with file.open() as stream:
        # Older planning systems write no preamble.
        dataset = pydicom.dcmread(stream, force=True)
    if dataset.preamble is None and "Modality" not in dataset:
        raise ValueError("it has no DICOM header")
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
    return dataset


def _read_header(file: File) -> Any:
    with file.open() as stream:
        return read_partial(stream, lambda tag, *_: tag > _LAST_HEADER_TAG, force=True)


def _read_image(slices: Sequence[Any]) -> Raster:
    first = slices[0]
    if int(first.get("NumberOfFrames", 1)) > 1:
        raise InputError("is a multi-frame DICOM image. Convert it to NIfTI.")
    check_size((len(slices), first.Rows, first.Columns))
    if "ImagePositionPatient" not in first:  # a radiograph or a photograph
        values = _rescale_pixels(first)
        return Raster(values, "yxs"[: values.ndim], Medium.PICTURE)
    indices, grid = _place_series(slices)
    array = np.stack([_rescale_pixels(slices[index]) for index in np.argsort(indices)]).T
    return Raster(array, "xyz", Medium.SCAN, spacing=grid.spacing, affine=grid.affine)


def _place_series(slices: Sequence[Any]) -> tuple[list[int], Grid]:
    first, positions = slices[0], np.array([each.ImagePositionPatient for each in slices], float)
    indices, grid = _place_slices(
        positions, first, first.ImageOrientationPatient, (first.Columns, first.Rows), None
    )
    if sorted(indices) != list(range(grid.shape[2])):
        raise InputError("has missing or repeated slices. Copy or export the whole series again.")
    return indices, grid


def _rescale_pixels(dataset: Any) -> Array:
    slope = float(dataset.get("RescaleSlope", 1))
    intercept = float(dataset.get("RescaleIntercept", 0))
    check_decoder(dataset.file_meta.TransferSyntaxUID)
    values = np.asarray(dataset.pixel_array)
    if dataset.get("PhotometricInterpretation") == "MONOCHROME1":
        values = values.max() - values
    if (slope, intercept) == (1, 0):
        return values
    values = values * np.float32(slope) + np.float32(intercept)
    is_whole = slope.is_integer() and intercept.is_integer() and np.abs(values).max() < 2**15
    return np.asarray(values, np.int16 if is_whole else np.float32)


def _read_segmentation(dataset: Any) -> Segmentation:
    shared = (dataset.get("SharedFunctionalGroupsSequence") or [{}])[0]
    frames = [_Frame(own, shared) for own in dataset.PerFrameFunctionalGroupsSequence]
    is_volume = bool(frames[0].get_group("PlanePositionSequence"))
    indices, grid = (_place_in_volume if is_volume else _place_in_picture)(dataset, frames)
    kind = dataset.SegmentationType
    parts = defaultdict(list)
    for frame, index, pixels in zip(frames, indices, _unpack_frames(dataset), strict=True):
        sheet, origin = (pixels.T[..., None], (0, 0, index)) if is_volume else (pixels, (0, 0))
        if kind != "LABELMAP":
            level = int(dataset.MaximumFractionalValue) / 2 if kind == "FRACTIONAL" else 0
            number = frame.get_group("SegmentIdentificationSequence").ReferencedSegmentNumber
            sheet = (sheet > level) * np.uint16(number)
        for label, region in split_labels(sheet, origin).items():
            parts[label].append(region.compact())
    names = {
        int(each.SegmentNumber): str(each.get("SegmentLabel", ""))
        for each in dataset.SegmentSequence
    }
    names.pop(0, None)
    empty = Region.empty(grid.ndim)
    regions = {label: Region.union(parts[label] or [empty]) for label in {*names, *parts}}
    notes = [Note(NoteCode.FRACTIONAL_SEG)] if kind == "FRACTIONAL" else []
    if is_volume and not _is_stated(grid.spacing[2], frames[0].get_group("PixelMeasuresSequence")):
        notes.append(Note(NoteCode.STEP_OF_FRAMES, {"step": grid.spacing[2]}))
    storage = Storage(cropped=is_volume, dicom=DicomOrigin(_get_origin(dataset).frame))
    return Segmentation(regions, grid, names=names, reading_notes=tuple(notes), storage=storage)


def _place_in_volume(dataset: Any, frames: Sequence[_Frame]) -> tuple[list[int], Grid]:
    measures = frames[0].get_group("PixelMeasuresSequence")
    return _place_slices(
        np.array(
            [each.get_group("PlanePositionSequence").ImagePositionPatient for each in frames], float
        ),
        measures,
        frames[0].get_group("PlaneOrientationSequence").ImageOrientationPatient,
        (dataset.Columns, dataset.Rows),
        measures.get("SpacingBetweenSlices"),
    )


def _place_in_picture(dataset: Any, frames: Sequence[_Frame]) -> tuple[list[int], Grid]:
    """Frames without a position lie on the picture that they were drawn on, such as an X-ray."""
    drawn_on = {
        (source.get("ReferencedSOPInstanceUID"), str(source.get("ReferencedFrameNumber", 1)))
        for frame in frames
        for source in frame.get_group("DerivationImageSequence").get("SourceImageSequence", [])[:1]
    }
    if len(drawn_on) > 1:
        raise InputError(
            "segments several pictures that have no place in space, such as the frames of a film. "
            "Export one mask per picture."
        )
    shape = (dataset.Rows, dataset.Columns)
    check_size(shape)
    grid = Grid.of_pixels(shape, "yx")
    if spacing := frames[0].get_group("PixelMeasuresSequence").get("PixelSpacing"):
        grid = grid.with_spacing(tuple(map(float, spacing)), "mm")
    return [0] * len(frames), grid


def _is_stated(step: float, measures: Any) -> bool:
    stated = measures.get("SpacingBetweenSlices") or measures.get("SliceThickness") or 0
    return math.isclose(step, abs(float(stated)), rel_tol=0.01)


def _unpack_frames(dataset: Any) -> Iterator[Array]:
    """One at a time: a hundred segments of a CT are gigabytes when unpacked together."""
    if dataset.BitsAllocated > 1 or dataset.file_meta.TransferSyntaxUID.is_compressed:
        check_decoder(dataset.file_meta.TransferSyntaxUID)
        yield from iter_pixels(dataset)
        return
    # pydicom's iterator stumbles over 1-bit frames that do not start on a byte.
    packed, size = np.frombuffer(dataset.PixelData, np.uint8), dataset.Rows * dataset.Columns
    for start in range(0, size * int(dataset.get("NumberOfFrames", 1)), size):
        bits = np.unpackbits(packed[start // 8 : (start + size + 7) // 8], bitorder="little")
        yield bits[start % 8 :][:size].reshape(dataset.Rows, dataset.Columns)


def _place_slices(
    positions: Floats,
    measures: Any,
    orientation: Sequence[float],
    size: tuple[int, int],
    stated_step: Any,
) -> tuple[list[int], Grid]:
    """Each frame's slice, and the grid of all slices from the first to the last."""
    across, down = np.array(orientation, float).reshape(2, 3)
    normal = np.cross(across, down)
    depths = positions @ normal
    start, depths = positions[depths.argmin()], depths - depths.min()
    step = _choose_step(depths, stated_step, measures.get("SliceThickness"))
    last = round(depths.max() / step)
    check_size((*size, last + 1))
    # From end to end: one gap carries the rounding of two positions. A tilted gantry shears it.
    stride = (positions[depths.argmax()] - start) / last if last else normal * step
    indices = np.rint(depths / (stride @ normal))
    if np.abs(start + indices[:, None] * stride - positions).max() > _ON_SLICE * step:
        raise InputError("has slices that are not evenly spaced. Resample it to a regular grid.")
    row_step, column_step = map(float, measures.PixelSpacing)
    columns = np.stack([across * column_step, down * row_step, stride], axis=1)
    spacing = (column_step, row_step, float(np.linalg.norm(stride)))
    grid = Grid((*size, last + 1), spacing, "mm", make_ras_affine(columns, start), "xyz")
    return indices.astype(int).tolist(), grid


def _choose_step(depths: Floats, stated_step: Any, thickness: Any) -> float:
    """The first step that puts every frame on a slice.

    Slices may overlap or leave gaps, so their thickness serves only where no frames are neighbours.
    """
    gaps = np.diff(np.sort(depths))
    gaps = gaps[gaps > _SAME_DEPTH]
    # A mean, because the rounding of a single gap would add up over hundreds of slices.
    frame_step = gaps[gaps < gaps.min() * (1 + _ON_SLICE)].mean() if len(gaps) else 0
    steps = [abs(float(step)) for step in (stated_step, frame_step, thickness) if step]
    for step in steps:
        if np.abs(depths / step - np.rint(depths / step)).max() <= _ON_SLICE:
            return step
    return float(frame_step or 1)
