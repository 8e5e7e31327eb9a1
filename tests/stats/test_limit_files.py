"""Tolerances and limits, as people type and save them."""

import random

import numpy as np
import pytest
from openpyxl import Workbook

import segviz as sv
from segviz.io.file import File
from segviz.metrics.tolerance import Tolerances
from segviz.scoring.limit_file import read_limits
from segviz.scoring.limits import Limit
from segviz.scoring.tau_file import read_tau, read_tau_file
from tests.support import boxed

NAMES = {1: "Lung, left", 2: "Lens_L", 3: "Brainstem"}


def upload(text):
    return File("table.csv", content=text.encode())


def shifted():
    """Three squares, each predicted two pixels to the right."""
    masks = np.zeros((2, 40, 20), np.uint8)
    for label in NAMES:
        masks[0, label * 10 : label * 10 + 6, 4:10] = label
        masks[1, label * 10 : label * 10 + 6, 6:12] = label
    return masks


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("organ,tau\nBrainstem,2.5\ndefault,1\n", "1, Brainstem=2.5"),
        ("Brainstem,2.5\n*,1\n", "1, Brainstem=2.5"),
        ("Brainstem=2.5\n7=1\n", "Brainstem=2.5, 7=1"),
        ("tau\torgan\n2.5\tBrainstem\n", "Brainstem=2.5"),
        ("Our clinic\n\nStruktur;Toleranz [mm]\nBrainstem;2,5\n", "Brainstem=2.5, in mm"),
        ("Nr;Struktur;Toleranz\n1;Brainstem;2,5\n2;Lens;1\n", "Brainstem=2.5, Lens=1"),
        (
            "Brainstem,0.25 cm\nLens,1.1mm\nAll others,0.07cm\n",
            "0.7, Brainstem=2.5, Lens=1.1, in mm",
        ),
        ("name,tau,unit\nnucleus,0.5,microns\n", "nucleus=0.5, in µm"),
        ("label,tau,comment\n3,2,as agreed\n4.0,1,\n", "3=2, 4=1"),
        ("3,2,as agreed\ndefault,1,\n", "1, 3=2"),
        ("organ,dice,tau_mm\nBrainstem,0.8,2\nLens,0.7,\n", "Brainstem=2, in mm"),
        ('organ,tau\n"Lung, left",2\nleft lung,2\n', "Lung left=2"),
    ],
)
def test_a_table_of_tolerances(text, expected):
    tolerances = read_tau_file(upload(text))
    assert str(tolerances) == expected
    assert Tolerances.of(expected) == tolerances


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("organ,tau\nBrainstem,2,5\n", "line 2, it has more cells"),
        ("Brainstem,2,5\nLens,1,2\n", "2 columns that may hold"),
        ("Brainstem,2.o5\nLens,1\n", "line 1, '2.o5' is not a number"),
        ("organ;tau\nBrainstem;1,250\n", "may be 1.250 or 1250"),
        ("organ,tau\nBrainstem,\nLens,1\n", "line 2, 'Brainstem' has no tolerance"),
        ("Lens_L,1\nleft lens,2\n", "another tolerance than in line 1"),
        ("Lens,-1\n", "from 0 up"),
        ("Lens,1e999\n", "finite"),
        ("Lens,1 inch\n", "no unit of length"),
        ("Lens,0.1 cm\nEye,2\n", "line 2, the tolerance has no unit"),
        ("Lens,1 mm\nEye,2 px\n", "mixes mm and px"),
        ("organ,hd95\nLens,3\n", "may hold limits"),
        ("", "has no row"),
    ],
)
def test_an_unclear_table_of_tolerances_is_refused(text, message):
    with pytest.raises(sv.InputError, match=f"^table.csv .*{message}"):
        read_tau_file(upload(text))


def test_a_run_keeps_the_tolerances_and_tells_what_did_not_match(tmp_path):
    path, (reference, prediction) = tmp_path / "tau=1.xlsx", shifted()
    book = Workbook()
    for row in [("Organ", "Tau (mm)"), ("Lung, left", 2), ("left lens", 0), ("Larynx", 3)]:
        book.active.append(row)
    book.save(path)
    options = {"names": NAMES, "spacing": 1, "out": tmp_path / "run"}
    sv.evaluate([reference], [prediction], "surface_dice", tau=str(path), **options)
    path.unlink()
    results = sv.Results.load(tmp_path / "run")
    assert results.table["tau"].fillna(-1).tolist() == [2, 0, -1]
    assert results.table["surface_dice"][0] == 1
    assert "tau is given for Larynx, but no label has that name or number." in results.notes
    assert "Brainstem: No surface_dice: no tau was given for this label." in results.notes


def test_millimetres_are_not_taken_for_pixels(tmp_path):
    (tmp_path / "tau.csv").write_text("organ,tau (mm)\n1,2\n")
    mask = boxed((8, 8), np.s_[2:5, 2:5])
    with pytest.raises(sv.InputError, match="in mm, but the masks are in px"):
        sv.score(mask, mask, tau=tmp_path / "tau.csv")


def test_only_the_api_and_the_command_line_read_a_path(tmp_path):
    """The app gives what a visitor types, or puts in an address, to ``Tolerances.of``."""
    (tmp_path / "tau.csv").write_text("Lens,1\n")
    assert read_tau(str(tmp_path / "tau.csv")).by_label == {"Lens": 1}
    with pytest.raises(sv.InputError, match="must be a number"):
        Tolerances.of(str(tmp_path / "tau.csv"))
    with pytest.raises(sv.InputError, match="does not exist"):
        read_tau("gone.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dice>=0.85", Limit("", "dice", ">=", 0.85)),
        ("surface_dice:tau=2>=0.9", Limit("", "surface_dice:tau=2", ">=", 0.9)),
        ("Lens L:surface_dice:tau=2>=0.9", Limit("Lens L", "surface_dice:tau=2", ">=", 0.9)),
        ("dice:dice>0.5", Limit("dice", "dice", ">", 0.5)),
        ("PTV>50: boost : HD95 ≤ 0,3 cm", Limit("PTV>50: boost", "hd95", "<=", 0.3, "cm")),
        ("7:DSC>=57%", Limit("7", "dice", ">=", 0.57)),
        ("a=b:volume_error<5e-2", Limit("a=b", "volume_error", "<", 0.05)),
    ],
)
def test_a_typed_limit(text, expected):
    assert read_limits(text, {}) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Lens:dice=0.8", "A limit is a metric and a bound"),
        ("dice=>0.8", "no metric"),
        ("Lens dice>=0.8", "no metric"),
        (":dice>=0.8", "names no organ"),
        ("Lens:dice>=80", "outside the scale"),
        ("Lens:dice>=0.8mm", "not given in mm"),
        ("Lens:hd95<=1e999", "finite"),
        ("Lens:volume_error>=-0.1", "bounds its size"),
    ],
)
def test_an_unclear_limit_is_refused(text, message):
    with pytest.raises(sv.InputError, match=message):
        read_limits(text, {})


@pytest.mark.parametrize("seed", range(5))
def test_any_name_comes_back_from_the_typed_form(seed):
    rng = random.Random(seed)
    pieces = ["dice", "tau=2", ":", ">", "<=", " ", ",", "7", "0.5", "é", "#", "="]
    for _ in range(100):
        organ = "".join(rng.choices(pieces, k=rng.randint(1, 6))).strip() or "x"
        spec = rng.choice(["dice", "hd95", "tversky:alpha=0.7,smooth=1"])
        limit = Limit(organ, spec, rng.choice(["<", "<=", ">", ">="]), rng.random() ** 9)
        assert read_limits(str(limit), {}) == [limit]


@pytest.mark.parametrize("seed", range(5))
def test_any_table_is_read_or_refused_in_words(seed):
    rng = random.Random(seed)
    cells = [
        "organ",
        "tau",
        "dice",
        "metric",
        "max",
        "Lens",
        "0.5",
        "2 mm",
        ">=",
        "",
        "*",
        "7",
        "-",
    ]
    for _ in range(150):
        rows = [rng.choices(cells, k=rng.randint(1, 4)) for _ in range(rng.randint(1, 4))]
        file = upload("\n".join(map(",".join, rows)))
        for read in (read_tau_file, lambda x: read_limits(x, {})):
            try:
                assert read(file)
            except sv.InputError as error:
                assert error.__cause__ is None, rows  # noqa: PT017


@pytest.mark.parametrize(
    "text",
    [
        "Head and neck\n# agreed in May\nLens L:dice>=0.8\n\nLens L: hd95 <= 2,5  # was 3\n",
        '"Lens L:dice>=0.8",,\n"Lens L:hd95<=2,5",,\n',
        "organ,dice,hd95\nLens L,0.8,2.5\nEye,-,n/a\n",
        "Version,2\nNo.;Structure;DSC (%);max HD95;tau;Comment\n1;Lens L;80;2,5;1;small\n",
        ",Dice >=,95HD\nLens L,0.8,≤ 2.5\n",
        "organ,metric,limit\nLens L,dice,0.8\nLens L,HD95,<=2.5\n",
        "limit,metric,organ\n0.8,dice,Lens L\n2.5,hd95,Lens L\n",
        "ROI name,metric,min,max\nLens L,dice,0.8,\nLens L,hd95,,2.5\n",
        "Lens L,dice,>=,0.8\nLens L,hd95,<=,2.5\n",
        "Lens L\tdice\t>=0.8\nLens L\thd95\t<=2.5\n",
    ],
)
def test_a_file_of_limits(text):
    expected = [Limit("Lens L", "dice", ">=", 0.8), Limit("Lens L", "hd95", "<=", 2.5)]
    assert read_limits(upload(text), {}) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Lens:dice=0.8\nEye:dice>=0.9\n", "line 1, A limit is"),
        ("Lens:dise>=0.8\n", "line 1, There is no metric 'dise'"),
        ("organ,dice,hd59\nLens,0.8,2\n", "'hd59' is no metric"),
        ("organ,dice,HD95 tolerance\nLens,0.8,2\n", "'HD95 tolerance' is no metric"),
        ("organ,dice\nLens,0.8\nEye 0.9\n", "line 3, there is no limit"),
        ("organ,metric,limit\nLens,dice,=0.8\n", "'=' is none of"),
        ("organ,objects_found\nLens,2\n", "must say >= or <="),
        ("Lens,0.8\n", "which metric"),
        ("Lens,dice,0,8\n", "several columns"),
    ],
)
def test_an_unclear_file_of_limits_is_refused(text, message):
    with pytest.raises(sv.InputError, match=f"^table.csv .*{message}"):
        read_limits(upload(text), {})
