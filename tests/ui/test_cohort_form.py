import numpy as np
import pytest

import segviz as sv
from segviz.io.file import File, Folder
from segviz.io.options import READ_OPTIONS
from tests.support import boxed, folders, npy
from tests.ui.support import choose, fill, press, read_text

SQUARE = boxed((20, 20), np.s_[5:15, 5:15])


@pytest.fixture
def form(open_page):
    return open_page("review", cohort="none")


def submit(form, values):
    for label in {*values, *name_folders("", "")}:
        fill(form, label, values.get(label, ""))
    return press(form, "Score these folders")


def get_results(form):
    tab = form.session_state["tab"]
    return tab.varied[tab.cohort].start().result()


def get_table(form):
    return get_results(form).table


def name_folders(reference, prediction):
    return {"References, a manifest or a saved run": reference, "Predictions": prediction}


def test_the_form_has_a_field_for_every_reading_option(form):
    labels = {field.label for field in [*form.text_input, *form.checkbox, *form.file_uploader]}
    assert {option.name for option in READ_OPTIONS} <= labels


def test_the_options_reach_the_scores(form, tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE, 7 * np.roll(SQUARE, 1, 0))})
    submit(form, name_folders(*paths) | {"map": "7=1", "names": "1=node", "spacing": "2"})
    table = get_table(form)
    assert table[["name", "dice", "hd95"]].to_numpy().tolist() == [["node", 0.9, 2]]


def test_any_number_of_models_and_observers_can_be_typed_or_uploaded(form, tmp_path):
    masks = [np.roll(SQUARE, step, 0) for step in range(6)]
    reference, *paths = (folders(tmp_path / f"m{x}", {"a": (masks[x],)})[0] for x in range(6))
    paths = [path.rename(path.with_name(name)) for path, name in zip(paths, "abcxy", strict=True)]
    press(press(form, "Add a model"), "Add an observer")
    choose(form, "consensus", "majority")
    labels = ("A second model", "Model 3", "Observer 2", "Observer 3")
    more = {f"{label} (optional)": path for label, path in zip(labels, paths[1:], strict=True)}
    submit(form, name_folders(reference, paths[0]) | more)
    typed, held = get_results(form), form.session_state["tab"].cohort_form
    held.takes_paths = False
    roles = ("reference", "prediction", "second", "model-3", "observer-2", "observer-3")
    for role, path in zip(roles, [reference, *paths], strict=True):
        held.uploads[role] = Folder(
            path.name, (File("a.npy", content=(path / "a.npy").read_bytes()),)
        )
    uploaded = get_results(press(form.run(), "Score these folders"))
    assert uploaded is not typed
    for results in (typed, uploaded):
        assert (results.info.models, results.info.observers) == (list("abc"), list("xy"))
        # Two of the squares moved by 0, 4 and 5 share the square moved by 4.
        assert results.table["dice"].tolist()[:3] == [0.7, 0.8, 0.9]


def test_an_error_offers_its_remedy_as_a_button(form, tmp_path):
    folders(tmp_path / "masks", {"liver": (SQUARE,)})
    submit(form, name_folders(tmp_path / "masks", tmp_path / "masks"))
    assert "give the option “structures”" in read_text(form)
    press(form, "Structures")
    table = get_table(form)
    assert table[["case", "name", "dice"]].to_numpy().tolist() == [["labels", "liver", 1]]


def test_a_typed_name_is_never_read_as_a_path(form, tmp_path):
    (tmp_path / "names.csv").write_text("1,secret")
    paths = folders(tmp_path, {"a": (SQUARE, SQUARE)})
    submit(form, name_folders(*paths) | {"names": tmp_path / "names.csv"})
    assert "names are typed as" in read_text(form)


def test_a_typed_map_is_never_read_as_a_path(form, tmp_path):
    (tmp_path / "aliases.csv").write_text("liver,secret")
    paths = folders(tmp_path, {"a": (SQUARE, SQUARE)})
    submit(form, name_folders(*paths) | {"map": tmp_path / "aliases.csv"})
    assert "A table of aliases cannot be typed" in read_text(form)


def test_the_form_says_which_field_is_missing_or_too_much(form, tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE, SQUARE)})
    sv.evaluate(*paths, out=tmp_path / "run")
    for values, complaint in (
        ({}, "folder of references and a folder of predictions"),
        (name_folders(paths[0], ""), "predictions too"),
        (name_folders(tmp_path / "run", "") | {"tau": 2}, "Clear the other fields"),
    ):
        assert complaint in read_text(submit(form, values))


def test_a_mistyped_path_opens_and_saves_nothing(form, launch, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    paths = folders(tmp_path, {"a": (SQUARE, SQUARE)})
    submit(form, name_folders(tmp_path / "lables", paths[1]))
    assert "lables does not exist" in read_text(form)
    assert not launch.cohorts
    assert not (tmp_path / "data").exists()


def test_a_leftover_path_does_not_overrule_an_upload(form, tmp_path):
    paths = folders(tmp_path, {"on disk": (SQUARE, SQUARE)})
    state = form.session_state["tab"].cohort_form
    state.texts.update(reference=str(paths[0]), prediction=str(paths[1]))
    content = (paths[0] / "on disk.npy").read_bytes()
    for role in ("reference", "prediction"):
        state.uploads[role] = Folder(role, (File("uploaded.npy", content=content),))
    state.takes_paths = False
    assert list(get_table(press(form.run(), "Score these folders"))["case"]) == ["uploaded"]


def test_the_same_folders_keep_their_threshold_and_a_bad_one_is_explained(form, tmp_path):
    paths = name_folders(*folders(tmp_path, {"a": (SQUARE, 0.4 * SQUARE + 0.01)}))
    submit(form, paths | {"tau": "1,5"})
    assert get_table(form)[["tau", "dice"]].to_numpy().tolist() == [[1.5, 0]]
    fill(form, "threshold of the cohort", "0,3").run()
    fill(form, "threshold of the cohort", "high").run()
    assert "'high'" in read_text(form)
    assert list(get_table(submit(form, paths))["dice"]) == [1]


def test_verdicts_follow_their_files_between_cohorts(form, launch, tmp_path):
    reference, unet, swin = folders(tmp_path, {"a": (SQUARE, SQUARE, SQUARE)})
    get_results(submit(form, name_folders(reference, unet))).set_verdict("a", 1, "unsure")
    both = get_results(
        submit(form, name_folders(reference, unet) | {"A second model (optional)": swin})
    )
    assert list(both.verdicts["verdict"]) == ["unsure"]
    both.set_verdict("a", 1, "acceptable", model="unet")
    choose(form, "Cohort", next(iter(launch.cohorts)))
    assert list(get_results(form).verdicts["verdict"]) == ["acceptable"]


def test_another_tab_on_the_same_folders_leaves_this_one_alone(
    form, open_page, components, tmp_path
):
    paths = name_folders(*folders(tmp_path, {"a": (SQUARE, SQUARE)}))
    submit(form, paths | {"tau": 2, "names": "1=node"})
    assert "tau=2" in components["address"]["query"]
    for options in ({"tau": 3, "names": "1=node"}, {}):
        submit(open_page("review", cohort="none"), paths | options)
        assert get_table(form.run())[["name", "tau"]].to_numpy().tolist() == [["node", 2]]


def test_the_saved_run_has_the_settings_that_were_chosen_last(form, tmp_path):
    submit(form, name_folders(*folders(tmp_path, {"a": (SQUARE, 0.4 * SQUARE + 0.01)})))
    tab = form.session_state["tab"]
    for threshold, dice in (("0.3", 1), ("0.5", 0)):
        fill(form, "threshold of the cohort", threshold).run()
        assert list(sv.Results.load(tab.varied[tab.cohort].store.folder).table["dice"]) == [dice]


def test_uploads_share_only_the_verdicts_on_the_same_masks(form, tmp_path):
    tab, given = form.session_state["tab"], []
    tab.cohort_form.takes_paths = False
    for prediction, second in ((SQUARE, None), (0 * SQUARE, None), (SQUARE, SQUARE)):
        for role, mask in (("reference", SQUARE), ("prediction", prediction), ("second", second)):
            if mask is not None:
                content = npy(tmp_path / "a.npy", mask).read_bytes()
                tab.cohort_form.uploads[role] = Folder(role, (File("a.npy", content=content),))
        results = press(form.run(), "Score these folders").session_state["screen"].unsaved[1]
        given.append(list(results.verdicts["note"]))
        results.set_verdict("a", 1, "unsure", note=str(len(given)), model="prediction")
    assert given == [[], [], ["1"]]
