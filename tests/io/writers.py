"""One volume in every format, written by that format's own library or by hand."""

import zlib

import nibabel
import numpy as np
import tifffile

from tests.support import lps_nrrd, nifti, npy, picture

LPS = np.diag([-1.0, -1, 1, 1])


def metaimage(path, array, affine, *, packed=False):
    lps = LPS @ affine
    spacing = np.linalg.norm(lps[:3, :3], axis=0)
    data = zlib.compress(array.T.tobytes()) if packed else array.T.tobytes()
    fields = {
        "NDims": [3],
        "BinaryData": [True],
        "CompressedData": [packed],
        "TransformMatrix": (lps[:3, :3] / spacing).T.ravel(),
        "Offset": lps[:3, 3],
        "ElementSpacing": spacing,
        "DimSize": array.shape,
        "ElementType": ["MET_UCHAR"],
        "ElementDataFile": ["LOCAL" if path.suffix == ".mha" else f"{path.stem}.raw"],
    }
    header = "".join(f"{key} = {' '.join(map(str, words))}\n" for key, words in fields.items())
    if path.suffix == ".mha":
        path.write_bytes(header.encode() + data)
    else:
        path.write_bytes(header.encode())
        path.with_suffix(".raw").write_bytes(data)
    return path


def slicer(path, array, affine, names=("organ",)):
    fields = {}
    for index in range(len(names)):
        layer, value = (index, 1) if array.ndim == 4 else (0, index + 1)
        facts = {"Name": f"<{index}>", "Layer": layer, "LabelValue": value, "Color": "1 0.5 0"}
        fields |= {f"Segment{index}_{key}": fact for key, fact in facts.items()}
    content = lps_nrrd(path, array, affine, **fields).read_bytes()
    for index, name in enumerate(names):  # pynrrd writes ASCII only
        content = content.replace(f"<{index}>".encode(), name.encode(), 1)
    path.write_bytes(content)
    return path


def dicom_series(values, affine):
    from pydicom import Dataset, FileMetaDataset, uid

    lps = LPS @ affine
    spacing = np.linalg.norm(lps[:3, :3], axis=0)
    blank = "PatientID PatientName PatientBirthDate PatientSex AccessionNumber StudyID StudyDate"
    shared = dict.fromkeys([*blank.split(), "StudyTime", "ReferringPhysicianName"], "")
    shared |= {
        f"{kind}UID": uid.generate_uid()
        for kind in ("StudyInstance", "SeriesInstance", "FrameOfReference")
    }
    shared |= {
        "SOPClassUID": uid.CTImageStorage,
        "Modality": "CT",
        "ImageOrientationPatient": (lps[:3, :2] / spacing[:2]).T.ravel().round(8).tolist(),
        "PixelSpacing": spacing[1::-1].round(8).tolist(),
        "SliceThickness": round(spacing[2], 8),
        "RescaleSlope": 1,
        "RescaleIntercept": -1024,
    }
    series = []
    for index in range(values.shape[2]):
        dataset = Dataset()
        dataset.update(
            shared | {"ImagePositionPatient": (lps @ [0, 0, index, 1])[:3].round(6).tolist()}
        )
        dataset.file_meta = FileMetaDataset()
        dataset.set_pixel_data((values[..., index].T + 1024.0).astype(np.uint16), "MONOCHROME2", 16)
        series.append(dataset)
    return series


def dicom_seg(path, array, affine, names=("organ",), kind="BINARY"):
    import highdicom
    from pydicom.sr.codedict import codes

    described = [
        highdicom.seg.SegmentDescription(number, name, codes.SCT.Organ, codes.SCT.Liver, "MANUAL")
        for number, name in enumerate(names, 1)
    ]
    source, new_uid = dicom_series(array, affine), highdicom.UID
    equipment = dict.fromkeys(
        ["manufacturer", "manufacturer_model_name", "software_versions", "device_serial_number"],
        "test",
    )
    highdicom.seg.Segmentation(
        source, array.T, kind, described, new_uid(), 1, new_uid(), 1, **equipment
    ).save_as(path)
    return path


def imagej(path, array, spacing, unit="mm", **options):
    metadata = {"axes": "ZYX", "spacing": spacing[2], "unit": unit}
    resolution = (1 / spacing[0], 1 / spacing[1])
    tifffile.imwrite(
        path, array.T, imagej=True, resolution=resolution, metadata=metadata, **options
    )
    return path


def ome(path, array, spacing, unit="mm"):
    metadata = {"axes": "ZYX"}
    for letter, step in zip("XYZ", spacing, strict=True):
        metadata |= {f"PhysicalSize{letter}": step, f"PhysicalSize{letter}Unit": unit}
    tifffile.imwrite(path, array.T, ome=True, metadata=metadata, photometric="minisblack")
    return path


def npz(path, array):
    np.savez_compressed(path, mask=array, spacing=np.ones(3))
    return path


def pages(path, array, **options):
    with tifffile.TiffWriter(path) as tiff:
        for page in array.T:
            tiff.write(page, **options)
    return path


ORIENTED = {
    "a.nii": nifti,
    "a.nii.gz": nifti,
    "second.nii": lambda *given: nifti(*given, kind=nibabel.Nifti2Image),
    "a.nrrd": lps_nrrd,
    "raw.nrrd": lambda *given: lps_nrrd(*given, encoding="raw"),
    "a.nhdr": lps_nrrd,
    "a.seg.nrrd": slicer,
    "a.mha": metaimage,
    "packed.mha": lambda *given: metaimage(*given, packed=True),
    "a.mhd": metaimage,
    "a.dcm": dicom_seg,
}
UNORIENTED = {
    "a.npy": npy,
    "a.npz": npz,
    "pages.tif": pages,
    "plain.tif": lambda path, array: pages(path, array, metadata=None),
    "lzw.tif": lambda path, array: pages(path, array, compression="lzw"),
    "imagej.tif": lambda path, array: imagej(path, array, (1, 1, 1)),
    "a.ome.tif": lambda path, array: ome(path, array, (1, 1, 1)),
}
PICTURES = [f"a.{suffix}" for suffix in ("png", "gif", "bmp", "jpg", "pgm", "tiff")]
EVERY_FORMAT = [*ORIENTED, *UNORIENTED, *PICTURES]


def write(folder, name, volume):
    if name in ORIENTED:
        return ORIENTED[name](folder / name, volume, np.eye(4))
    if name in UNORIENTED:
        return UNORIENTED[name](folder / name, volume)
    return picture(
        folder / name, 255 * np.kron(volume[..., volume.shape[2] // 2], np.ones((4, 4), np.uint8))
    )
