"""The tutorial, the recipes and the messages show what the program really prints."""

import pytest

from docs.make.citations import write_citations
from docs.make.walkthroughs import DOCS, Reader, list_pages

STALE = "Write the page again with: python -m docs.make --no-pictures"


@pytest.mark.parametrize("page", list_pages(), ids=lambda page: page.stem)
def test_the_outputs_are_real(page, tmp_path, request):
    text = page.read_text("utf-8")
    if "import torch" in text:
        request.getfixturevalue("torch")
    assert Reader(tmp_path).follow(page) == text, STALE


def test_the_papers_are_those_that_the_metrics_declare():
    text = (DOCS / "cite.md").read_text("utf-8")
    assert write_citations(text) == text, STALE


def follow(text, folder):
    page = folder / "page.md"
    page.write_text(text, "utf-8")
    return Reader(folder).follow(page)


@pytest.mark.parametrize(("shown", "real"), [("7\n", "1\n\n2\n"), ("7\n…\n", "1\n…\n")])
def test_a_wrong_output_is_replaced(shown, real, tmp_path):
    page = "```python\nprint(1, '', 2, sep='\\n')\n```\n\n```text\n{}```\n\nThe end.\n"
    assert follow(page.format(shown), tmp_path) == page.format(real)


@pytest.mark.parametrize("line", ["segviz score no.png such.png", "segviz --help # exit status 2"])
def test_an_unexpected_exit_status_is_an_error(line, tmp_path):
    with pytest.raises(RuntimeError, match="ended with"):
        follow(f"```sh\n{line}\n```\n", tmp_path)
