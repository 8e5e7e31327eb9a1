import segviz as sv
from tests.io.rtstruct_files import box, write_series, write_structure_set
from tests.support import SAMPLES

JAW, CORD, COUCH = (box((x, x + 4), (2, 6), [2, 3]) for x in (1, 8, 15))


def test_names_are_paired_by_hand_and_the_table_outlasts_a_reload(serve, visit, tmp_path):
    clinic = write_structure_set(tmp_path / "a.dcm", {"Kiefer": JAW, "Cord": CORD, "Couch": COUCH})
    auto = write_structure_set(tmp_path / "b.dcm", {"Bone_Mandible": JAW, "SpinalCord": CORD})
    app = visit(serve(clinic, auto, "--image", write_series(tmp_path / "ct")).link)
    app.expect_text("Score 1 structure")
    app.choose("Partner of Kiefer", "Bone_Mandible")
    app.expect_text("Score 2 structures")
    app.reload()
    saved = app.download("Save the names").read_text()
    assert saved == "alias,name,side\nBone_Mandible,Kiefer,prediction\n"
    app.press("Score 2 structures")
    app.expect_text("2 of 3 structures")
    app.expect_text("Read with labels shared; map from aliases.csv")


def test_the_sample_is_uploaded_and_its_scan_is_asked_for(app):
    folder = SAMPLES / "radiotherapy"
    clinical, auto = folder / "clinical.dcm", folder / "auto.dcm"
    app.upload(reference=clinical, prediction=auto)
    app.expect_text("Give the scan or the picture on which they were drawn")
    app.upload(image=sorted((folder / "ct").iterdir()))
    app.press("Score 6 structures")
    app.expect_text("6 of 11 structures")
    liver = sv.Pair(clinical, auto, "Liver", image=folder / "ct", labels="shared")
    app.expect_scores(sv.Dice()(liver).value, sv.ClDice()(liver).value, "–")
