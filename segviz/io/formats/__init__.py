"""One reader per format, chosen by suffix, and for annotations by content."""

from dataclasses import replace
from importlib import import_module
from types import ModuleType

from segviz.core.errors import InputError
from segviz.core.segmentation import Segmentation
from segviz.io.contours import Canvas, Contours
from segviz.io.file import File, Folder
from segviz.io.formats import dicom_folders
from segviz.io.formats.annotation_kinds import ANNOTATION_SUFFIXES, Kind, guess_kind, identify
from segviz.io.raster import Raster
from segviz.io.read_errors import report_unreadable

# Readers are imported on use: together their libraries take a second to load.
_READERS = {
    "picture": (
        "a picture",
        (".png", ".gif", ".jpg", ".jpeg", ".bmp", ".ppm", ".pgm", ".pbm", ".pnm"),
    ),
    "tiff": ("TIFF", (".tif", ".tiff", ".ome.tif", ".ome.tiff")),
    "nifti": ("NIfTI", (".nii", ".nii.gz")),
    "nrrd": ("NRRD", (".nrrd", ".seg.nrrd", ".nhdr")),
    "metaimage": ("MetaImage", (".mha", ".mhd")),
    "dicom": ("DICOM", (".dcm",)),
    "arrays": ("a NumPy array", (".npy", ".npz")),
}
SUFFIXES = {suffix: reader for reader, (_, suffixes) in _READERS.items() for suffix in suffixes}


def read(file: File) -> Raster | Segmentation | Contours:
    """Read what a file holds. Whatever goes wrong is an :class:`InputError` that names it."""
    if file.suffix in ANNOTATION_SUFFIXES:
        return _read_annotations(file)
    reader = SUFFIXES.get(file.suffix) or ("dicom" if dicom_folders.is_structure_set(file) else "")
    with report_unreadable(file.name, _READERS[reader][0] if reader else "a file"):
        if not file.size:
            raise InputError("is empty (0 bytes). Copy or export it again.")
        if not reader:
            known = ", ".join([*SUFFIXES, *ANNOTATION_SUFFIXES])
            raise InputError(f"is not a kind of file that segviz reads: {known}.")
        content: Raster | Segmentation | Contours = _load_reader(reader).read(file)
        return replace(content, source=file.name)


def _read_annotations(file: File) -> Contours:
    with report_unreadable(file.title, "annotations"):
        if file.suffix != ".txt" and not file.size:  # YOLO writes no line for no object
            raise InputError("is empty (0 bytes). Copy or export it again.")
        if (kind := identify(file)) is None:
            raise InputError("is JSON, but it is none of COCO, labelme and GeoJSON.")
        content: Contours = _load_reader(kind.value).read(file)
        return replace(content, source=file.title)


def hash_coco_image(file: File) -> str | None:
    with report_unreadable(file.title, "annotations"):
        hashed: str | None = _load_reader(Kind.COCO.value).hash_member(file)
        return hashed


def convert_nibabel(image: object) -> Raster:
    raster: Raster = _load_reader("nifti").convert_image(image)
    return raster


def read_series(folder: Folder) -> Raster:
    """Read a folder of DICOM slices as one image."""
    with report_unreadable(folder.name, "a DICOM series"):
        raster: Raster = _load_reader("dicom").read_series(dicom_folders.list_slices(folder))
        return replace(raster, source=folder.name)


def read_series_canvas(folder: Folder) -> Canvas:
    with report_unreadable(folder.name, "a DICOM series"):
        canvas: Canvas = _load_reader("dicom").read_series_canvas(dicom_folders.list_slices(folder))
        return replace(canvas, source=folder.name)


def read_patient(folder: Folder) -> Raster | Segmentation | Contours | None:
    """Read a folder's structure set under the folder's name, since its own may be the patient's."""
    file = dicom_folders.find_structure_set(folder)
    return read(replace(file, name=f"{folder.name}/RTSTRUCT.dcm")) if file else None


def needs_grid(source: File | Folder) -> bool:
    """Whether this holds contours that do not state the size of their picture."""
    if isinstance(source, Folder):
        return dicom_folders.holds_structure_set(source)
    if source.suffix in ANNOTATION_SUFFIXES:
        return source.suffix == ".txt" or guess_kind(source) is Kind.GEOJSON
    return SUFFIXES.get(source.suffix) in (None, "dicom") and dicom_folders.is_structure_set(source)


def _load_reader(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")
