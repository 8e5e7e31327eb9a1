import random
import subprocess
import sys
from types import SimpleNamespace

import pytest

from segviz.core import shell
from segviz.core.messages import FrontEnd, Option
from segviz.lessons.guide import Answers


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="win32"))


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\labels", r"C:\data\labels"),
        (r"C:\My data\R&D", r'"C:\My data\R&D"'),
        ("D:\\my labels\\", '"D:\\my labels\\\\"'),
        (r"\\server\d$\Ada's", '"\\\\server\\d$\\Ada\'s"'),
        ("1=liver,2=spleen", '"1=liver,2=spleen"'),
        ('5" disc', '"5"" disc"'),
        ("Ada's $data", "'Ada''s $data'"),
        ("", '""'),
    ],
)
def test_words_for_windows(word, quoted, windows):
    assert Option("roi", word).spell(FrontEnd.TERMINAL) == f"--roi {quoted}"


def test_the_guide_suits_a_visitor_on_windows_wherever_it_is_served():
    command = Answers(reference=r"C:\My data\labels", prediction="unet").command()
    assert command.startswith(r'segviz score "C:\My data\labels" unet -m dice')


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("quote", [shell.quote, shell.quote_portably])
def test_a_posix_shell_gives_back_every_word(quote, tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choices("aé \\'\"$`%!&,;(*~#=", k=rng.randrange(5))) for _ in range(500)]
    script = rf"printf '%s\n' {' '.join(map(quote, words))}"
    printed = subprocess.check_output(["sh", "-c", script], cwd=tmp_path, encoding="utf-8")
    assert printed.splitlines() == words
