"""The ways in which segviz says no."""


class InputError(ValueError):
    """Bad input. The message says which file, what was found and what to do, on one line.

    ``remedies`` are option values that would each settle it, such as ``("values", "labels")``.
    """

    def __init__(self, message: str, *remedies: tuple[str, str]) -> None:
        super().__init__(message)
        self.remedies = remedies


class NotAMaskError(InputError):
    """A sound file that seems to hold an image."""


class RefusalError(Exception):
    """A measurement that would mislead. Metrics report it as NaN with this reason."""
