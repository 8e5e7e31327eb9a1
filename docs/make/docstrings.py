"""An extension of Griffe, which reads the docstrings for the API reference."""

import re
from typing import Any

import griffe

from docs.make.api_pages import group_public_objects

_SPHINX_ROLE = re.compile(r":(?:attr|class|func|meth):(?=`)")


class PublicDocstrings(griffe.Extension):
    """Shows what ``help()`` shows. The reading options join a docstring only on import."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = _SPHINX_ROLE.sub("", obj.docstring.value)

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        for group in group_public_objects().values():
            for public in group:
                found = pkg.modules_collection[f"{public.__module__}.{public.__qualname__}"]
                text = griffe.Docstring(public.__doc__).value
                found.docstring.value = _SPHINX_ROLE.sub("", text)
