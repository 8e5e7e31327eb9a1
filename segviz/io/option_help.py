"""The reading options in the signatures and docstrings of the functions that take them."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from segviz.io.options import READ_OPTIONS, OptionDeclaration

Function = TypeVar("Function", bound=Callable[..., Any])


def show_read_options(
    declarations: Sequence[OptionDeclaration] = READ_OPTIONS,
) -> Callable[[Function], Function]:
    """Spell out ``**options`` for ``help()``, in the signature and in the docstring."""

    def decorate(documented: Function) -> Function:
        signature = inspect.signature(documented)
        *own, _ = signature.parameters.values()
        added = [
            inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default)
            for each in declarations
        ]
        documented.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
        entries = "\n".join(map(_describe_option, declarations))
        documented.__doc__ = inspect.cleandoc(documented.__doc__ or "").replace(
            "**options", entries
        )
        return documented

    return decorate


def _describe_option(option: OptionDeclaration) -> str:
    example = f" For example, {option.example!r}." if option.example else ""
    text = textwrap.indent(textwrap.fill(option.help + example, 88), "    ")
    return f"{option.name} : {option.python_type}, optional\n{text}"
