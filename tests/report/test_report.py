import io
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.support import boxed, folders, npy

NAMES = {1: "<script>x</script>", 2: "a_b 5% & {c} | ~^\\$#--", 3: "=1+1"}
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
        note="<b>see</b> /home/jane/notes/a.txt or C:\\Users\\jane\\b.txt, 1/2",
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
        "&lt;b&gt;see&lt;/b&gt; a.txt or b.txt, 1/2",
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
        0.8,
        0,
        "median",
    )
    markdown = command("report", run, "--format", "markdown")[1]
    assert (unet["hd95 mean"], swin["hd95 mean"]) == (1.5, np.inf)  # unet is off by 0, 1, 2 and 3
    assert "1.50† (1.50)" in markdown
    assert "<script" not in markdown
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines()[:-2]} == {12}


def test_the_latex_escapes_names_and_compiles(run, tmp_path):
    latex = sv.report.latex(sv.Results.load(run))
    assert r"\textless{}script\textgreater{}" in latex
    assert r"a\_b 5\% \& \{c\} \textbar{}" in latex
    if not shutil.which("pdflatex"):
        pytest.skip("no LaTeX")
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{latex}\end{{document}}",
        "utf-8",
    )
    subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True, capture_output=True
    )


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


def test_lost_files_still_report(tmp_path):
    paths = folders(tmp_path, {"a": (TRUTH, TRUTH)})
    results = sv.evaluate(*paths)
    shutil.rmtree(paths[1])
    assert "have changed or gone" in sv.report.html(results)
