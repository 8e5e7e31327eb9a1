"""Structure sets on files that are made here, and on a real sarcoma."""

import nibabel
import numpy as np
import pydicom
import pytest
import shapely
from scipy.spatial.transform import Rotation

import segviz as sv
from tests.io import writers
from tests.io.rtstruct_files import (
    AFFINE,
    box,
    make_structure_set,
    write_series,
    write_structure_set,
)
from tests.support import nifti

SHAPE = 32, 24, 8
ORGAN = box((4, 14), (5, 11), range(2, 6))


def make_organ():
    volume = np.zeros(SHAPE, np.uint8)
    volume[4:14, 5:11, 2:6] = 1
    return volume


def load(folder, structures, affine=AFFINE, shape=SHAPE, **facts):
    path = write_structure_set(folder / "rs.dcm", structures, affine=affine, **facts)
    return sv.load(path, image=write_series(folder / "ct", shape, affine))


def score_dice(*masks, **options):
    return sv.score(*masks, "dice", **options).table["dice"].tolist()


def circle(centre, radius, z, count=360):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.c_[centre + radius * np.c_[np.cos(angles), np.sin(angles)], [z] * count]


@pytest.mark.real_data
@pytest.mark.parametrize(("modality", "voxels"), [("CT", 17090), ("PET", 555)])
def test_the_sarcoma_equals_the_independent_mask(real_data, modality, voxels):
    folder = real_data / "rtstruct" / modality
    names = {1: f"GTV_Mass_{modality}"}
    for contours, image in (
        (folder / "RS.dcm", folder / "image"),
        (folder / "RS.dcm", None),
        (folder, None),
    ):
        pair = sv.Pair(contours, folder / "mask.nii.gz", image=image, names=names)
        assert (pair.counts.tp, pair.counts.fp, pair.counts.fn) == (voxels, 0, 0)


def place(turn, steps=(0.8, 1.1, 2.5)):
    affine = np.eye(4)
    affine[:3] = np.c_[
        Rotation.from_euler("xyz", turn, degrees=True).as_matrix() * steps, (91, -40, 7)
    ]
    return affine


@pytest.mark.parametrize(
    "turn",
    [(0, 0, 180), (180, 0, 0), (0, 0, 0), (20, -35, 10), (90, 0, 90)],
    ids=["head first", "feet first", "prone", "oblique", "sagittal"],
)
def test_a_hollow_ball_has_its_volume_and_shapelys_voxels_in_any_series(tmp_path, turn):
    shape, steps, centre = (64, 48, 20), np.array([0.8, 1.1, 2.5]), np.array([25.1, 24.7, 23.9])
    rings, expected = [], np.zeros(shape, bool)
    for z in range(shape[2]):
        for radius in (20, 11):
            if (squared := radius**2 - (z * steps[2] - centre[2]) ** 2) > 0:
                rings.append(circle(centre[:2], np.sqrt(squared), z * steps[2]) / steps)
                polygon = shapely.Polygon(rings[-1][:, :2])
                expected[..., z] ^= shapely.contains_xy(polygon, *np.indices(shape[:2]))
    mask = load(tmp_path, {"Ball": rings}, place(turn), shape)
    assert (mask.mask() == expected).all()
    assert mask.mask().sum() * steps.prod() == pytest.approx(4 / 3 * np.pi * (20**3 - 11**3), 0.01)


def test_the_anatomy_is_the_same_on_a_mask_in_any_storage_order(tmp_path):
    contours = write_structure_set(tmp_path / "rs.dcm", {"Organ": ORGAN})
    image, rng = nibabel.Nifti1Image(make_organ(), AFFINE), np.random.default_rng(0)
    for _ in range(6):
        turned = image.as_reoriented(np.c_[rng.permutation(3), rng.choice([-1, 1], 3)])
        assert score_dice(contours, turned, names={1: "Organ"}) == [1]
        pair = sv.Pair(turned, contours, names={1: "Organ"})
        assert (pair.counts.tp, pair.counts.fp, pair.counts.fn) == (240, 0, 0)


def test_a_keyhole_and_a_ring_in_a_ring_are_the_same_hole(tmp_path):
    (outer,), (inner,) = box((2, 12), (2, 12), [3]), box((5, 9), (5, 9), [3])
    keyhole = np.vstack([outer, outer[:1], inner[:1], inner[::-1]])
    structures = {"Rings": [outer, inner], "Keyhole": [keyhole], "Xor": [outer, inner]}
    mask = load(tmp_path, structures, kinds={"Xor": "CLOSEDPLANAR_XOR"})
    assert mask.mask(1).sum() == 100 - 16
    assert (mask.mask(1) == mask.mask(2)).all()
    assert (mask.mask(1) == mask.mask(3)).all()


def test_a_contour_that_is_listed_twice_stays(tmp_path):
    assert (load(tmp_path, {"Organ": ORGAN + ORGAN[:2]}).mask() == make_organ()).all()


def test_contours_traced_through_voxel_centres_give_back_their_mask(tmp_path):
    corners = np.array([(4, 5), (13, 5), (13, 10), (4, 10)])
    noise = np.random.default_rng(0).uniform(-0.005, 0.005, (4, 2))  # two decimals of a millimetre
    rings = [np.c_[corners + noise, [z] * 4] for z in range(2, 6)]
    assert (load(tmp_path, {"Organ": rings}).mask() == make_organ()).all()


def test_an_empty_structure_is_an_empty_mask_and_points_are_left_out_by_name(tmp_path):
    structures = {
        "Iso": [[(3, 3, 3.3)]],
        "Organ": ORGAN,
        "Läsion": [],
        "Needle": [ORGAN[0] + [[0], [1], [2], [3]]],
    }
    mask = load(tmp_path, structures, kinds={"Iso": "POINT", "Needle": "OPEN_NONPLANAR"})
    assert (mask.names, mask.labels) == ({1: "Organ", 2: "Läsion"}, (1,))
    assert mask.notes == ("The mask has points or lines, which were left out: Iso, Needle.",)


def test_what_lies_beyond_the_scan_is_cut_off_and_told_of_if_it_is_scored(tmp_path):
    couch = box((22, 42), (0, 4), range(4, 12))  # half of its width and half of its slices
    mask = load(tmp_path, {"Organ": ORGAN, "Couch": couch})
    assert mask.mask(2).sum() == 10 * 4 * 4
    assert mask.notes == ("The mask has 75% of Couch beyond the scan. That was cut off.",)
    masks = [tmp_path / "rs.dcm"] * 2
    assert len(sv.score(*masks, "dice", image=tmp_path / "ct").notes) == 2
    assert not sv.score(*masks, "dice", image=tmp_path / "ct", labels="Organ").notes


def test_contours_between_slices_are_asked_about_if_they_are_scored(tmp_path):
    image = write_series(tmp_path / "ct")
    clinical = write_structure_set(tmp_path / "a.dcm", {"Organ": ORGAN, "Ring": ORGAN})
    near, off = ([np.add(ring, (0, 0, shift)) for ring in ORGAN] for shift in (0.09, 0.3))
    auto = write_structure_set(tmp_path / "b.dcm", {"Organ": near, "Ring": off})
    with pytest.raises(sv.InputError, match=r"Ring that lie up to 0\.9 mm away") as asked:
        score_dice(clinical, auto, image=image)
    assert [each.name for each in asked.value.remedies] == ["resample"]
    assert score_dice(clinical, auto, image=image, labels="Organ") == [1]
    assert score_dice(clinical, auto, image=image, resample=True) == [1, 1]


def test_contours_of_thick_slices_do_not_become_stripes_on_thin_ones(tmp_path):
    contours = write_structure_set(tmp_path / "rs.dcm", {"Organ": ORGAN})
    thin = np.zeros((32, 24, 24), np.uint8)
    thin[4:14, 5:11, 5:17] = 1  # the planes at 6 to 15 mm stand for 4.5 to 16.5 mm
    other = nifti(tmp_path / "thin.nii", thin, np.diag([-1.0, -1, 1, 1]))
    with pytest.raises(sv.InputError, match=r"3 mm apart, but the slices of .* are 1 mm apart"):
        score_dice(other, contours, names={1: "Organ"})
    assert score_dice(other, contours, names={1: "Organ"}, resample=True) == [1]


def test_slices_that_were_skipped_on_the_scan_itself_stay_empty(tmp_path):
    mask = load(tmp_path, {"Organ": box((4, 14), (5, 11), (1, 3, 5))})
    assert mask.mask().any(axis=(0, 1)).nonzero()[0].tolist() == [1, 3, 5]
    assert "no contours on neighbouring slices" in mask.notes[0]


def test_tilted_contours_and_those_of_another_place_are_refused(tmp_path):
    image = write_series(tmp_path / "ct")
    tilted = write_structure_set(
        tmp_path / "a.dcm", {"Organ": [x + x[:, :1] * (0, 0, 0.1) for x in ORGAN]}
    )
    with pytest.raises(sv.InputError, match="cut across the slices"):
        score_dice(tilted, tilted, image=image, resample=True)
    far = write_structure_set(tmp_path / "b.dcm", {"Organ": [x + 100 for x in ORGAN]})
    with pytest.raises(sv.InputError, match="contours that lie outside"):
        sv.load(far, image=image)


def test_another_frame_of_reference_is_asked_about(tmp_path):
    image = write_series(tmp_path / "ct")
    own = write_structure_set(tmp_path / "a.dcm", {"Organ": ORGAN})
    other = write_structure_set(tmp_path / "b.dcm", {"Organ": ORGAN}, frame="1.9")
    headless = nifti(tmp_path / "ct.nii", make_organ(), AFFINE)
    for masks, scan in (((own, other), image), ((other, other), image), ((own, other), headless)):
        with pytest.raises(sv.InputError, match="another DICOM frame of reference"):
            score_dice(*masks, image=scan)
        assert score_dice(*masks, image=scan, same_frame=True) == [1]


def test_contours_reach_beyond_the_slices_that_a_seg_holds(tmp_path):
    short = make_organ()
    short[..., 4:] = 0
    seg = writers.dicom_seg(tmp_path / "seg.dcm", short, AFFINE, names=["Organ"])
    frame = pydicom.dcmread(seg).FrameOfReferenceUID
    contours = write_structure_set(tmp_path / "rs.dcm", {"Organ": ORGAN}, frame=frame)
    image = write_series(tmp_path / "ct", frame=frame)
    for masks in ((seg, contours), (contours, seg)):
        for scan in (None, image):
            assert score_dice(*masks, image=scan) == [2 * 120 / (120 + 240)]


def test_without_a_grid_the_image_is_asked_for(tmp_path):
    contours = write_structure_set(tmp_path / "rs.dcm", {"Organ": ORGAN})
    for other in (contours, make_organ()):
        with pytest.raises(sv.InputError, match="on which they were drawn with image"):
            sv.score(contours, other)


def test_contours_serve_as_a_region_of_interest(tmp_path):
    roi = write_structure_set(tmp_path / "rs.dcm", {"Body": box((0, 9), (0, 24), range(8))})
    organ = nibabel.Nifti1Image(make_organ(), AFFINE)
    assert sv.Pair(organ, organ, roi=roi).counts.tp == 5 * 6 * 4


@pytest.mark.parametrize("form", ["no preamble", "no suffix", "explicit", "undefined lengths"])
def test_files_as_planning_systems_write_them(tmp_path, form):
    long = [circle((15, 12), 8.3, 3, count=6000)]  # whose text is past the 64 kB of explicit VR
    dataset, path = make_structure_set({"Organ": ORGAN, "Long": long}), tmp_path / "rs.dcm"
    if form == "explicit":
        dataset.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRLittleEndian
    if form == "undefined lengths":
        leave_lengths_undefined(dataset)
    if form == "no preamble":
        del dataset.file_meta
        dataset.save_as(path, implicit_vr=True, little_endian=True)
    else:
        path = path.with_name("RS.1.2.246.352") if form == "no suffix" else path
        with pytest.warns(match="64 kByte") if form == "explicit" else np.errstate():
            dataset.save_as(path, enforce_file_format=True)
    mask = sv.load(path, image=write_series(tmp_path / "ct"))
    assert (mask.mask(1) == make_organ()).all()
    assert mask.mask(2).sum() == (np.hypot(*(np.indices(SHAPE[:2]).T - (15, 12)).T) < 8.3).sum()


def leave_lengths_undefined(dataset):
    for element in dataset.iterall():
        if element.VR == "SQ":
            element.is_undefined_length = True
            for item in element.value:
                item.is_undefined_length_sequence_item = True


@pytest.mark.parametrize("has_lengths", [True, False])
@pytest.mark.filterwarnings("ignore::UserWarning:pydicom")
def test_a_file_that_is_cut_short_anywhere_is_refused(tmp_path, has_lengths):
    dataset, path = make_structure_set({"A": ORGAN[:2], "B": ORGAN[2:]}), tmp_path / "rs.dcm"
    if not has_lengths:
        leave_lengths_undefined(dataset)
    dataset.save_as(path, enforce_file_format=True)
    whole, image = path.read_bytes(), nibabel.Nifti1Image(make_organ(), AFFINE)
    for length in range(1, len(whole), 3):
        path.write_bytes(whole[:length])
        with pytest.raises(sv.InputError, match=r"rs\.dcm"):
            sv.load(path, image=image)


def test_a_point_that_is_a_thousand_kilometres_away_is_damage(tmp_path):
    with pytest.raises(sv.InputError, match="a point of Organ is no number, or over 100 m away"):
        load(tmp_path, {"Organ": [ORGAN[0] * (1e8, 1, 1)]})
