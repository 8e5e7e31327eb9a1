"""Run the tutorial and the recipes on the samples, and write their outputs and pictures again."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from docs.make.citations import write_citations
from docs.make.walkthroughs import DOCS, Reader, list_pages


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m docs.make", description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="only these pages")
    parser.add_argument("--no-pictures", action="store_true", help="do without Chromium")
    arguments = parser.parse_args()

    os.environ["LOGNAME"] = "you"  # the reviewer's name in the pictures
    cite = DOCS / "cite.md"
    cite.write_text(write_citations(cite.read_text("utf-8")), "utf-8")
    for page in [each.resolve() for each in arguments.pages] or list_pages():
        print(page.relative_to(DOCS.parent), flush=True)
        with TemporaryDirectory() as folder, TemporaryDirectory() as data_home:
            os.environ["XDG_DATA_HOME"] = data_home  # so that no run joins the user's own
            reader = Reader(Path(folder))
            page.write_text(reader.follow(page), "utf-8")
            if page.name == "tutorial.md" and not arguments.no_pictures:
                from docs.make.pictures import take_pictures

                take_pictures(reader.views, DOCS / "pictures")


if __name__ == "__main__":
    main()
