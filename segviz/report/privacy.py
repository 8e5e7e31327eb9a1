"""Reports get mailed, and a path tells of its machine and its owner."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from segviz.results import Results

_FOLDERS = re.compile(r"(?<![\w)\]%./\\])(?:(?:file:/*|~|[A-Za-z]:|\\)?[/\\])(?:[^\s/\\]+[/\\])+")


def make_path_scrubber(results: Results) -> Callable[[str], str]:
    """Make a function that cuts absolute paths down to their last part.

    The paths of the run's own inputs may hold spaces.
    """
    names = set(results.cases.select_dtypes(exclude="number").to_numpy().ravel())
    places = {Path(str(name)).parent for name in names}
    places |= {Path(os.path.abspath(place)) for place in places}  # noqa: PTH100
    folders = {
        f"{each}/"
        for place in places
        for each in (place, *place.parents)
        if each.is_absolute() and each.name
    }
    spaced = sorted((each for each in folders if " " in each), key=len, reverse=True)

    def scrub(text: str) -> str:
        for folder in spaced if "/" in text else ():
            text = text.replace(folder, "")
        return _FOLDERS.sub("", text)

    return scrub
