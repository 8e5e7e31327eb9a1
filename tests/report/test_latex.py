"""The table and the figures are compiled, and must lose nothing and stay inside the page."""

import re
import shutil
import subprocess

import numpy as np
import pytest

import segviz as sv
from tests.support import need

ODD_NAMES = ["a_b 5% & {c} | ~^\\$#-- <x>", "[left] *", "W" * 45, "Ösophagus, größter Teil"]
MANY = ["dice", "iou", "surface_dice", "hd95", "hd95:convention=medpy", "volume_error", "hit"]
CLASSES = ["10pt", "12pt", "twocolumn"]


def compile_latex(folder, body, options):
    need(shutil.which("pdflatex"), "no LaTeX")
    (folder / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,graphicx}}"
        f"\n\\begin{{document}}Text.\n\n{body}\n\\end{{document}}",
        "utf-8",
    )
    words = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert re.findall("Overfull.*|Float too large.*", done.stdout) == []


def evaluate(labels, models, metrics):
    rng = np.random.default_rng(labels)
    truth = np.arange(1, labels + 1).repeat(4)[None].repeat(6, 0)
    kept = rng.random((len(models), 3, *truth.shape)) > 0.2
    kept[0, 0, :, :4] = False
    names = [*ODD_NAMES, *(f"organ_number_{each}" for each in range(labels))][:labels]
    return sv.evaluate(
        [truth] * 3,
        {model: list(truth * own) for model, own in zip(models, kept, strict=True)},
        metrics,
        names=dict(enumerate(names, 1)),
        spacing=37,
        tau=40,
    )


@pytest.mark.parametrize(
    ("labels", "models", "metrics"),
    [
        (1, ["unet"], ["dice"]),
        (1, ["unet"], MANY),
        (13, ["unet", "nnUNetTrainer__nnUNetResEncUNetLPlans__3d_fullres"], MANY),
        (41, ["a", "b", "$c$", "_d", "e"], ["hd95", "dice"]),
    ],
)
def test_the_table_and_the_figures_fit(labels, models, metrics, tmp_path):
    results = evaluate(labels, models, metrics)
    table = sv.report.latex(results)
    # Every block has each label once, and every score of the Markdown table is in some block.
    blocks = table.count("{[}left{]}")
    for label in range(labels - len(ODD_NAMES)):
        assert table.count(rf"organ\_number\_{label} &") == blocks
    intervals = re.findall(r"\[(\d[\d., ]*)\]", sv.report.markdown(results))
    assert sorted(re.findall(r"\{\[\}(\d[\d., ]*)\{\]\}", table)) == sorted(intervals)
    for name, content in sv.report.figures(results).items():
        (tmp_path / name).write_bytes(content)
    for options in CLASSES:
        compile_latex(tmp_path, table + r"\clearpage\input{figures}", options)


def test_41_real_organs_have_a_line_each(real_data, tmp_path):
    paths = (real_data / "abdomen" / f"example_seg{end}.nii.gz" for end in ("", "_fast"))
    results = sv.score(*paths, ["dice", "surface_dice", "hd95"], tau=3)
    table = sv.report.latex(results)
    names = [name.replace("_", r"\_") for name in results.table["name"]]
    assert [table.count(f"\n{name} & ") for name in names] == [1] * 41
    compile_latex(tmp_path, table, "10pt")
