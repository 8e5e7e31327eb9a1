"""A table that Excel has open, which on Windows nobody can replace, rename or delete."""

from pathlib import Path

import pandas as pd
import pytest

from tests.support import boxed, folders

SQUARE = boxed((9, 9), (slice(2, 6),) * 2)


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that are open."""
    names = set()

    def guard(method):
        def guarded(*paths, **options):
            if names & {Path(each).name for each in paths}:
                raise PermissionError(13, "The process cannot access the file")
            return method(*paths, **options)

        return guarded

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(Path, name, guard(getattr(Path, name)))
    return names


def test_an_open_table_is_marked_until_it_can_be_replaced(tmp_path, command, opened):
    (reference, unet, swin), run = folders(tmp_path, {"a": (SQUARE,) * 3}), tmp_path / "run"

    def score(model):
        status, _, errors = command("score", reference, model, "-m", "dice", "--out", run)
        assert status == 0
        return errors, {each.name for each in run.iterdir()} - {"run.sqlite", "settings.json"}

    score(unet)
    opened.add("table.csv")
    assert score(unet) == ("", {"table.csv"})  # it is still true
    errors, files = score(swin)
    assert "table.csv is out of date" in errors
    assert files == {"table.csv", "table.new.csv", "table.csv is out of date.txt"}
    assert list(pd.read_csv(run / "table.new.csv")["model"]) == ["unet", "swin"]
    opened.symmetric_difference_update({"table.csv", "table.new.csv"})
    assert score(swin)[1] == {"table.csv", "table.new.csv", "table.new.csv is out of date.txt"}
    opened.clear()
    assert score(swin) == ("", {"table.csv"})
    assert list(pd.read_csv(run / "table.csv")["model"]) == ["unet", "swin"]
