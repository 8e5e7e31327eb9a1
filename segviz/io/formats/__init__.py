"""One reader per format, chosen by suffix."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module

from segviz.core.errors import InputError
from segviz.core.segmentation import Segmentation
from segviz.io.file import File, Folder
from segviz.io.raster import Raster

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


def read(file: File) -> Raster | Segmentation:
    """What a file holds. Whatever goes wrong is an :class:`InputError` that names it."""
    reader = SUFFIXES.get(file.suffix)
    with blaming(file.name, _READERS[reader][0] if reader else "a file"):
        if not file.size:
            raise InputError("is empty (0 bytes). Copy or export it again.")
        if reader is None:
            raise InputError(f"is not a kind of file that segviz reads: {', '.join(SUFFIXES)}.")
        content: Raster | Segmentation = import_module(f"{__name__}.{reader}").read(file)
        return replace(content, source=file.name)


def read_series(folder: Folder) -> Raster:
    """A folder of DICOM slices as one image."""
    with blaming(folder.name, "a DICOM series"):
        from segviz.io.formats import dicom

        return replace(dicom.read_series(folder), source=folder.name)


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put a source's name in front of the errors about it, which are written as predicates."""
    try:
        yield
    except InputError as error:
        joint = ": " if str(error)[0].isupper() else " "
        raise type(error)(f"{source}{joint}{error}", *error.remedies) from error.__cause__
    except MemoryError:
        raise InputError(f"{source} is too large for the memory that is free.") from None


@contextmanager
def blaming(source: str, kind: str) -> Iterator[None]:
    """Like :func:`naming`, around a library that may raise anything at a damaged file."""
    with naming(source):
        try:
            yield
        except (InputError, MemoryError):
            raise
        except FileNotFoundError:
            raise InputError("does not exist. Check the path.") from None
        except PermissionError:
            raise InputError("may not be read. Check its permissions.") from None
        except Exception as error:
            detail = " ".join(str(error).split())[:120].rstrip(".") or type(error).__name__
            raise InputError(
                f"cannot be read as {kind} ({detail}). It may be cut short, damaged or misnamed."
            ) from error
