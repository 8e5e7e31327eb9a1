"""Writing small CT series and RTSTRUCT files, as a planning system would."""

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid

from tests.io import writers

AFFINE = np.diag([-1.0, -1, 3, 1])  # head first and supine, so indices run as DICOM's axes do
PATIENT = {
    "PatientName": "Synthetic^Patient",
    "PatientID": "ID4711X",
    "PatientBirthDate": "19310407",
}
FRAME, SERIES = "1.2.3.4", "1.2.3.5"


def write_series(folder, shape=(32, 24, 8), affine=AFFINE, frame=FRAME, series=SERIES, name="CT"):
    """The files' names are in no useful order."""
    folder.mkdir(parents=True, exist_ok=True)
    values = np.random.default_rng(0).integers(-100, 100, shape)
    numbers = np.random.default_rng(1).permutation(shape[2])
    for number, dataset in zip(numbers, writers.dicom_series(values, affine), strict=True):
        dataset.update(PATIENT | {"FrameOfReferenceUID": frame, "SeriesInstanceUID": series})
        dataset.save_as(folder / f"{name}.{number}.dcm", enforce_file_format=True)
    return folder


def box(x, y, slices):
    """Rings around the voxels x[0]:x[1] and y[0]:y[1], in voxel indices."""
    (left, right), (top, bottom) = np.subtract(x, 0.5), np.subtract(y, 0.5)
    corners = (left, top), (right, top), (right, bottom), (left, bottom)
    return [np.array([(*corner, z) for corner in corners]) for z in slices]


def make_structure_set(structures, affine=AFFINE, frame=FRAME, series=SERIES, kinds=None):
    """``structures`` has rings in the indices of ``affine``, by name or as (name, rings) pairs."""
    dataset, lps = Dataset(), writers.LPS @ affine
    dataset.update(PATIENT | {"Modality": "RTSTRUCT", "SpecificCharacterSet": "ISO_IR 192"})
    dataset.SOPClassUID, dataset.SOPInstanceUID = uid.RTStructureSetStorage, "1.2.3.6"
    dataset.StructureSetLabel = PATIENT["PatientID"]
    study = _item(RTReferencedSeriesSequence=[_item(SeriesInstanceUID=series)])
    dataset.ReferencedFrameOfReferenceSequence = [
        _item(FrameOfReferenceUID=frame, RTReferencedStudySequence=[study])
    ]
    dataset.StructureSetROISequence, dataset.ROIContourSequence = [], []
    listed = structures.items() if isinstance(structures, dict) else structures
    for index, (name, rings) in enumerate(listed):
        number = 3 * index + 2
        dataset.StructureSetROISequence.append(
            _item(ROINumber=number, ROIName=name, ReferencedFrameOfReferenceUID=frame)
        )
        contours = [
            _item(
                ContourGeometricType=(kinds or {}).get(name, "CLOSED_PLANAR"),
                NumberOfContourPoints=len(ring),
                ContourData=[
                    f"{x:.10g}" for x in (ring @ lps[:3, :3].T + lps[:3, 3]).round(7).flat
                ],
            )
            for ring in map(np.asarray, rings)
        ]
        drawn = _item(ReferencedROINumber=number, ROIDisplayColor=[255, 40 * index % 256, 0])
        if contours:
            drawn.ContourSequence = contours
        dataset.ROIContourSequence.insert(0, drawn)
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    return dataset


def write_structure_set(path, structures, **facts):
    path.parent.mkdir(parents=True, exist_ok=True)
    make_structure_set(structures, **facts).save_as(path, enforce_file_format=True)
    return path


def _item(**elements):
    item = Dataset()
    item.update(elements)
    return item
