import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.support import boxed, folders, npy

NAMES = {1: "<script>x</script>", 2: "a_b 5% & {c} | ~^\\$#--", 3: "=1+1"}
FORMATS = [getattr(sv.report, name) for name in ("html", "latex", "markdown", "methods", "csv")]
TRUTH = sum(
    boxed((20, 40), np.s_[5:15, left : left + 10], value=label)
    for label, left in ((1, 2), (2, 14), (3, 26))
)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("home") / "Jane Doe"
    cases = {f"c{i}": (TRUTH, np.roll(TRUTH, i, 0), TRUTH * (3 + i > TRUTH)) for i in range(4)}
    reference, *predictions = folders(root, cases | {"broken": (TRUTH,) * 3})
    (predictions[0] / "broken.npy").write_text("?")
    image = npy(root / "scan.npy", np.random.default_rng(0).random(TRUTH.shape))
    results = sv.evaluate(reference, predictions, tau=2, names=NAMES, image=image, out=root / "run")
    results.set_verdict(
        "c0",
        1,
        "unsure",
        note="<b>see</b> ratio 1 /2/3",
        model="unet",
    )
    return root / "run"


def test_the_report_is_whole_private_and_inert(run, command):
    status, printed, _ = command("report", run)
    page = (run / "report.html").read_text(encoding="utf-8")
    assert (status, printed.strip()) == (0, str(run / "report.html"))
    for expected in [
        "swin minus unet",
        "structure missed",
        "&lt;b&gt;see&lt;/b&gt; ratio 1 /2/3",
        "&lt;script&gt;",
        "broken.npy",
    ]:
        assert expected in page
    assert not re.search(
        "(?i)<script|jane|pytest|https?:|\\bnan\\b", re.sub('src="[^"]*"', "", page)
    )
    pictures = re.findall('src="(data:[^"]*)"', page)
    assert len(pictures) == page.count("src=") == 16
    with_scans = sv.report.html(sv.Results.load(run), with_images=True)
    assert not any(each in with_scans for each in pictures)


def test_the_papers_table_by_hand(run, command):
    table = pd.read_csv(io.StringIO(command("report", run, "--format", "csv")[1])).set_index(
        ["structure", "model"]
    )
    unet, swin = (table.loc["'=1+1", model] for model in ("unet", "swin"))
    assert (unet["n"], unet["dice"]) == (4, pytest.approx(0.85))
    assert (swin["missed"], swin["dice"], swin["hd95"], swin["hd95 statistic"]) == (
        1,
        0.75,  # without the case on which unet failed
        0,
        "median",
    )
    markdown = command("report", run, "--format", "markdown")[1]
    assert (unet["hd95 mean"], swin["hd95 mean"]) == (1.5, np.inf)  # unet is off by 0, 1, 2 and 3
    assert "1.50† (1.50)" in markdown
    assert "<script" not in markdown
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines()[:-2]} == {12}


def test_the_latex_escapes_names(run):
    latex = sv.report.latex(sv.Results.load(run))
    assert r"\textless{}script\textgreater{}" in latex
    assert r"a\_b 5\% \& \{c\} \textbar{}" in latex


def test_the_methods_follow_the_settings():
    plain = sv.report.methods(sv.score(TRUTH, TRUTH, "dice"))
    assert "No smoothing" in plain
    assert not re.search("Nikolov|Wilcoxon|cut above", plain)
    specs = ["surface_dice", "hd95:convention=medpy"]
    other = sv.report.methods(
        sv.score(TRUTH > 0, (TRUTH > 0) * 0.8, specs, tau=1.5, spacing=2, smooth=1, threshold=0.3)
    )
    for expected in [
        "was 1.5 mm",
        "as in MedPy",
        "cut above 0.3",
        "smoothing term of 1",
        "arXiv:1809.04430",
    ]:
        assert expected in other


def test_a_report_never_overwrites_anything_else(run, command, tmp_path):
    for path in (run / "run.sqlite", run / "table.csv", run.parent / "labels" / "c0.npy"):
        assert command("report", run, "--out", path)[0] == 2
    for kind, statuses in {"html": [0, 0], "methods": [0, 2]}.items():
        words = "report", run, "--format", kind, "--out", tmp_path / kind
        assert [command(*words)[0] for _ in statuses] == statuses


def test_a_report_replaces_only_an_unedited_report(run, command):
    path = run / "report.html"
    assert [command("report", run)[0] for _ in range(2)] == [0, 0]
    ours = path.read_bytes()
    path.write_bytes(ours.replace(b"\n", b"\r\n"))
    assert command("report", run)[0] == 0
    for own in (b"<p>Mine", ours.replace(b"Summary", b"Results"), ours + b"<p>More", b"\xff"):
        path.write_bytes(own)
        assert (command("report", run)[0], path.read_bytes()) == (2, own)
    path.unlink()


def test_every_format_follows_the_models_and_the_metric(run, command):
    results = sv.Results.load(run)
    for write in FORMATS:
        text = write(results, models=["swin", "unet"], metric="hd95")
        text = re.sub("(?m)^%.*", "", text)  # LaTeX's comments list the settings as they were typed
        assert re.search("swin|unet(?! lacks)", text)[0] == "swin"
        assert re.search("HD95|Dice|,hd95|,dice", text)[0] in ("HD95", ",hd95")
        assert "unet" not in write(results, models=["swin"])
    page = sv.report.html(results, models=["swin", "unet"], metric="hd95")
    for expected in ("unet minus swin", "HD95 (px) over all labels", "Worst cases by HD95"):
        assert expected in page
    words = "report", run, "--format", "latex", "--model", "swin", "--model", "unet", "-m", "hd95"
    assert command(*words)[1] == sv.report.latex(results, models=["swin", "unet"], metric="hd95")
    assert command("report", run, "--model", "vnet")[0] == command("report", run, "-m", "x")[0] == 2


def test_notes_can_be_left_out(run, command, tmp_path):
    command("report", run, "--no-notes", "--out", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert ("unsure" in page, "ratio 1" in page) == (True, False)


def test_every_format_names_its_inputs_and_says_when_they_changed(tmp_path):
    root = tmp_path / "Jane Doe"
    paths = folders(root, dict.fromkeys("ab", (TRUTH, TRUTH)))
    roi = npy(root / "field.npy", np.ones(TRUTH.shape, bool))
    results = sv.evaluate(*paths, "dice", roi=roi, spacing=0.7, smooth=2)
    for write in FORMATS:
        text = write(results)
        for expected in (
            "labels/",
            "field.npy",
            "spacing( was set to)? 0.7",
            "smooth(ing term of)? 2",
        ):
            assert re.search(expected, text)
        assert not re.search("Jane|Doe|pytest|outdated", re.sub('src="[^"]*"', "", text))
    npy(paths[1] / "b.npy", 0 * TRUTH)
    for write in FORMATS[:-1]:
        assert "1 case have changed or gone since scoring (b)" in write(results)
    assert set(pd.read_csv(io.StringIO(sv.report.csv(results)))["changed cases"]) == {1}


def test_users_text_stays_as_typed():
    typed = "ratio 1 /2/3"
    results = sv.evaluate({typed: TRUTH}, {typed: TRUTH}, "dice", names={1: f"{typed}/4"})
    assert f"{typed} · " in sv.report.html(results)
    assert all(f"{typed}/4" in write(results) for write in FORMATS if write != sv.report.methods)


@pytest.mark.parametrize("depth", [1, 12])
def test_no_failure_or_model_gives_away_a_path(tmp_path, depth):
    def own_metric(pair):
        if pair.label == 3:
            return (tmp_path / "Jane Doe" / "weights.txt").read_text()
        if pair.label == 2:
            raise ValueError(f"{tmp_path}/Jane Doe/weights.txt is empty")
        return 1.0

    root = tmp_path.joinpath(*["Jane Doe"] * depth)
    cases = {
        "good": (TRUTH % 3,) * 2,
        "raises": (TRUTH,) * 2,
        "broken": (TRUTH,) * 2,
        "small": (TRUTH, TRUTH[:9]),
    }
    (reference, first), (_, second) = (folders(root / x / "fold", cases, ".nii") for x in "ab")
    (first / "broken.nii").write_bytes((first / "good.nii").read_bytes()[:400])
    results = sv.evaluate(
        reference, [first, second], ["dice", own_metric], out=root / "run", jobs=1
    )
    pages = [write(results) for write in FORMATS]
    moved = (tmp_path / "Jane Doe").rename(tmp_path / "moved").joinpath(*["Jane Doe"] * (depth - 1))
    pages.append(sv.report.html(sv.Results.load(moved / "run")))
    for page in pages:
        assert "b/fold/unet" in page
        assert not re.search("Jane|Doe|pytest", re.sub('src="[^"]*"', "", page))
    assert "failed: broken.nii is cut short" in pages[0]
    assert "failed: broken.nii is cut short" in pages[-1]
    assert re.search("the reference small.nii .* the prediction small.nii .*--resample", pages[0])


def test_a_hit_rate_has_its_own_n():
    lesion, maps = TRUTH == 1, [(label == TRUTH) * 0.8 for label in (1, 1, 2, 3, 3)]
    results = sv.evaluate([lesion] * 3 + [0 * lesion] * 2, maps, ["dice", "hit"])
    for table in (results.soft_scores(), results.summary()):
        assert table.loc[0, ["n", "hit", "hit n"]].tolist() == [5, pytest.approx(2 / 3), 3]
    for write in (sv.report.html, sv.report.latex, sv.report.markdown):
        assert write(results).count("n = 3") == 1


def test_verdicts_have_their_reviewer_time_and_state(tmp_path):
    paths = folders(tmp_path, dict.fromkeys("abcde", (TRUTH, TRUTH)))
    results = sv.evaluate(*paths, "dice", out=tmp_path / "run", jobs=1)
    for reviewer, accepted in {"Ann": "ab", "Bo": "abc"}.items():
        for case in "abcd":
            verdict = "acceptable" if case in accepted else "unsure"
            results.set_verdict(case, 1, verdict, reviewer=reviewer)
    results.set_verdict("e", 1, "model wrong", reviewer="Ann")
    assert "outdated" not in sv.report.html(results)
    (paths[1] / "e.npy").write_text("?")
    page = sv.report.html(sv.evaluate(*paths, "dice", out=tmp_path / "run", jobs=1))
    assert re.search(r"<s>model wrong</s> <b>outdated</b>\s*<td>Ann<td>\d{4}-\d\d-\d\d ", page)
    # They agree on 3 of 4, and would on half by chance: (3/4 − 1/2) / (1 − 1/2).
    assert re.search(r"Ann and Bo\D+4\D+3\D+0\.500", page)


def test_the_report_has_robustness_unless_it_is_declined(run, command, tmp_path):
    page = sv.report.html(sv.Results.load(run), models=["swin", "unet"])
    assert "Robustness: unet minus swin" in page
    # Of 12 structures, swin misses one, and unet has three each of Dice 1, 0.9, 0.8 and 0.7.
    assert re.search(rf"per case<td>swin<td>no\s*<td[^>]*>−{11 / 12 - 0.85:.3f}", page)
    command("report", run, "--no-robustness", "--out", tmp_path / "page.html")
    assert "Robustness" not in (tmp_path / "page.html").read_text("utf-8")


def test_the_report_diagnoses_only_a_target_that_some_cases_lack(run):
    lesion = TRUTH == 1
    results = sv.evaluate([lesion, lesion, 0 * lesion, 0 * lesion], [lesion] + [0 * lesion] * 3)
    section = sv.report.html(results).partition("<h2>Diagnosis")[2].partition("</table>")[0]
    # TP 1, FN 1 and TN 2: MCC is 2 / √12, and the two F1 scores are 2/3 and 4/5.
    expected = ["4", "2", "0.577", "0.667", "0.800", "0.733", "0.750"]
    assert re.findall(r'<td class="n">([\d.]+)', section) == expected
    assert "Diagnosis" not in sv.report.html(sv.Results.load(run), with_robustness=False)


def test_lost_files_still_report(tmp_path):
    paths = folders(tmp_path, {"a": (TRUTH, TRUTH)})
    results = sv.evaluate(*paths)
    shutil.rmtree(paths[1])
    assert "have changed or gone" in sv.report.html(results)
