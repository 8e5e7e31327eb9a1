"""Reports get mailed, and a path tells of its machine and its owner."""

import re
from collections.abc import Callable
from pathlib import Path

from segviz.results.results import Results

_FOLDERS = re.compile(r"(?<![\w)\]%./\\])(?:(?:file:/*|~|[A-Za-z]:|\\)?[/\\])(?:[^\s/\\]+[/\\])+")


def make_path_scrubber(results: Results) -> Callable[[str], str]:
    """Cuts absolute paths down to their last part. The inputs' own may hold spaces."""
    sources = (
        source for entry in results.job.entries for source in entry.inputs.values() if source
    )
    places = {
        place
        for source in sources
        for place in (Path(source.name).parent, source.path and source.path.parent)
        if place
    }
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
