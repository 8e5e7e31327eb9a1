from tests.io.rtstruct_files import box, write_series, write_structure_set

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
