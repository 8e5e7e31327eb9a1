"""The ways in which segviz says no."""

from segviz.core.messages import FrontEnd, Option, word_message


class InputError(ValueError):
    """Bad input. The message says which file it is, what was found and what to do, on one line.

    Attributes
    ----------
    remedies : tuple
        The option values that would each settle the error. Each has a ``name`` and a ``value``.

    Examples
    --------
    >>> import segviz as sv
    >>> try:
    ...     sv.score([[1, 1, 1], [0, 0, 0]], [[1, 1], [0, 0]])
    ... except sv.InputError as error:
    ...     print(error.remedies)
    (Option(name='resample', value=True),)
    """

    def __init__(self, *message: str | Option) -> None:
        super().__init__(*message)
        self.message = message
        self.remedies = tuple(
            part for part in message if isinstance(part, Option) and part.value is not None
        )

    def __str__(self) -> str:
        return word_message(self.message, FrontEnd.PYTHON)


class AmbiguityError(InputError):
    """A question: the values allow two readings, and the rest of their source may settle it."""


class UnknownNameError(InputError):
    """An option names a label that this case does not know. Another case may."""


class NotAMaskError(InputError):
    """A sound file that seems to hold an image."""


class GridError(InputError):
    """A spacing that no grid can have, whether a header or the user gave it."""


class RefusalError(Exception):
    """A measurement that would mislead. Metrics report it as NaN with this reason."""
