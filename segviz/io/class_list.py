"""The names of YOLO's classes: a data.yaml, or a classes.txt with a name on each line."""

from functools import lru_cache

from segviz.core.errors import InputError
from segviz.io import tables
from segviz.io.file import File
from segviz.io.read_errors import report_unreadable

YAML_SUFFIXES = (".yaml", ".yml")


def read_class_list(file: File) -> dict[int, str]:
    """Give the names by class. The first class is 0."""
    with report_unreadable(file.name, "a list of YOLO's classes"):
        text = tables.read_text(file)
        if file.suffix in YAML_SUFFIXES:
            return _parse_yaml(text)
        return dict(enumerate(line.strip() for line in text.strip().splitlines()))


@lru_cache(maxsize=8)  # every picture of a dataset has the same text
def _parse_yaml(text: str) -> dict[int, str]:
    import yaml  # slow to load

    # This loader leaves text as text, so a class called "no" does not become False.
    content = yaml.load(text, yaml.BaseLoader)
    names = content.get("names", []) if isinstance(content, dict) else []
    listed = dict(enumerate(names)) if isinstance(names, list) else names
    if not (isinstance(listed, dict) and all(isinstance(x, str) for x in listed.values())):
        raise InputError("has names that are neither a list of names nor names by number.")
    return {int(number): name for number, name in listed.items()}
