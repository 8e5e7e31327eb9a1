"""Messages that name options, which each front end spells in its own way."""

from dataclasses import dataclass
from enum import Enum, auto

from segviz.core import shell


class FrontEnd(Enum):
    PYTHON = auto()
    TERMINAL = auto()
    APP = auto()


@dataclass(frozen=True)
class Option:
    """An option that a message names. With a ``value`` it is a remedy that can be applied as is."""

    name: str
    value: str | bool | None = None

    def spell(self, front_end: FrontEnd) -> str:
        if front_end is FrontEnd.PYTHON:
            return f"{self.name}=" if self.value is None else f"{self.name}={self.value!r}"
        if front_end is FrontEnd.APP:
            words = f"{self.name} {self.value}" if isinstance(self.value, str) else self.name
            return f"the option “{words}”"
        flag = f"--{self.name.replace('_', '-')}"
        if not isinstance(self.value, str):
            return flag
        # After a space, a negative number would be taken for another flag.
        joint = "=" if self.value.startswith("-") else " "
        return f"{flag}{joint}{shell.quote(self.value)}"


Message = tuple[str | Option, ...]


def word_message(message: Message, front_end: FrontEnd) -> str:
    return "".join(part if isinstance(part, str) else part.spell(front_end) for part in message)
