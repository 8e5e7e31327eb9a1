"""The abdominal scene as radiotherapy files: a DICOM series and two structure sets."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from scipy import ndimage
from skimage import measure

from .grid import Array

SLICES = slice(8, 38)
# A clinic's names for the scene's labels, and a model's. Only the model draws the gallbladder.
CLINICAL = {
    "Liver": (1, 9),
    "Spleen": (2,),
    "Kidney_R": (3,),
    "Kidney_L": (4,),
    "Pancreas": (7,),
    "Stomach": (6,),
    "GTV": (9,),
}
AUTOMATIC = {
    "liver": (1,),
    "spleen": (2,),
    "kidney_right": (3,),
    "kidney_left": (4,),
    "pancreas": (7,),
    "gallbladder": (8,),
    "stomach": (6,),
}
COLOURS = [(230, 159, 0), (86, 180, 233), (0, 158, 115), (240, 228, 66), (204, 121, 167)]


def make_uid(name: str) -> str:
    return uid.generate_uid(entropy_srcs=["segviz sample", name])


def make_item(**elements: Any) -> Dataset:
    item = Dataset()
    item.update(elements)
    return item


def make_file(name: str, modality: str, kind: str, series: str) -> Dataset:
    dataset = make_item(
        SOPClassUID=kind,
        SOPInstanceUID=make_uid(name),
        Modality=modality,
        PatientName="Synthetic^Phantom",
        PatientID="SYNTHETIC",
        StudyInstanceUID=make_uid("study"),
        SeriesInstanceUID=make_uid(series),
        FrameOfReferenceUID=make_uid("frame"),
    )
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    return dataset


def write_series(folder: Path, values: Array, lps: Array) -> None:
    folder.mkdir()
    for index in range(values.shape[2]):
        dataset = make_file(f"slice {index}", "CT", uid.CTImageStorage, "ct")
        dataset.InstanceNumber, dataset.PatientPosition = index + 1, "HFS"
        dataset.ImagePositionPatient = (lps @ [0, 0, index, 1])[:3].tolist()
        dataset.ImageOrientationPatient = [1, 0, 0, 0, 1, 0]
        dataset.PixelSpacing, dataset.SliceThickness = [lps[1, 1], lps[0, 0]], lps[2, 2]
        dataset.RescaleSlope, dataset.RescaleIntercept = 1, 0
        pixels = np.ascontiguousarray(values[..., index].T, np.int16)
        dataset.set_pixel_data(pixels, "MONOCHROME2", 16, generate_instance_uid=False)
        dataset.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
        dataset.save_as(folder / f"{index + 1:02}.dcm", enforce_file_format=True)


def trace(mask: Array) -> list[Array]:
    """Draw smooth outlines, which run between the voxels' centres as those of a person do."""
    soft = ndimage.gaussian_filter(np.pad(mask, ((2, 2), (2, 2), (0, 0))).astype(float), (1, 1, 0))
    return [
        np.c_[ring[:-1] - 2, [index] * (len(ring) - 1)]
        for index in range(mask.shape[2])
        for outline in measure.find_contours(soft[..., index], 0.45)
        if len(ring := measure.approximate_polygon(outline, 0.2)) > 3
    ]


def write_structure_set(path: Path, structures: Mapping[str, list[Array]], lps: Array) -> None:
    dataset, frame = (
        make_file(path.stem, "RTSTRUCT", uid.RTStructureSetStorage, path.stem),
        make_uid("frame"),
    )
    dataset.StructureSetLabel = path.stem
    study = make_item(RTReferencedSeriesSequence=[make_item(SeriesInstanceUID=make_uid("ct"))])
    dataset.ReferencedFrameOfReferenceSequence = [
        make_item(FrameOfReferenceUID=frame, RTReferencedStudySequence=[study])
    ]
    dataset.StructureSetROISequence, dataset.ROIContourSequence = [], []
    for number, (name, rings) in enumerate(structures.items(), 1):
        dataset.StructureSetROISequence.append(
            make_item(ROINumber=number, ROIName=name, ReferencedFrameOfReferenceUID=frame)
        )
        contours = [
            make_item(
                ContourGeometricType="CLOSED_PLANAR" if len(ring) > 1 else "POINT",
                NumberOfContourPoints=len(ring),
                ContourData=[f"{x:.2f}" for x in (ring @ lps[:3, :3].T + lps[:3, 3]).flat],
            )
            for ring in rings
        ]
        colour = list(COLOURS[number % len(COLOURS)])
        dataset.ROIContourSequence.append(
            make_item(ReferencedROINumber=number, ROIDisplayColor=colour, ContourSequence=contours)
        )
    dataset.save_as(path, enforce_file_format=True)


def write(root: Path) -> None:
    """The scene ``abdomen`` must have been written."""
    to_lps = np.array([[0, -1], [1, -1], [2, 1]])
    image, reference, prediction = (
        nibabel.load(root / "abdomen" / f"{name}.nii.gz").as_reoriented(to_lps).slicer[:, :, SLICES]
        for name in ("image", "reference", "prediction")
    )
    lps, values = np.diag([-1, -1, 1, 1]) @ image.affine, np.asarray(image.dataobj)
    clinical, automatic = (
        {name: np.isin(labels.dataobj, members) for name, members in table.items()}
        for labels, table in ((reference, CLINICAL), (prediction, AUTOMATIC))
    )
    margin = ndimage.distance_transform_edt(~clinical["GTV"], np.diag(lps)[:3])
    clinical |= {"PTV": margin <= 8, "Ring_PTV": (margin > 12) & (margin <= 24)}
    outlines = {name: trace(mask) for name, mask in clinical.items()}
    height = values.shape[1]
    corners = (-20, height - 4.5), (243, height - 4.5), (243, height + 8), (-20, height + 8)
    outlines["Couch"] = [np.c_[corners, [index] * 4] for index in range(values.shape[2])]
    outlines["Isocentre"] = [np.array([ndimage.center_of_mass(clinical["GTV"])])]
    folder = root / "radiotherapy"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    write_series(folder / "ct", values, lps)
    write_structure_set(folder / "clinical.dcm", outlines, lps)
    write_structure_set(folder / "auto.dcm", {x: trace(mask) for x, mask in automatic.items()}, lps)
