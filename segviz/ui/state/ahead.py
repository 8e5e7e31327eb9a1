"""The case that a visitor will probably open next."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field

from segviz.core.errors import InputError
from segviz.io.sources import MaskSource
from segviz.runs.open_case import OpenCase
from segviz.ui.state.cases import CaseChoice
from segviz.ui.viewer.data_routes import PayloadRoutes


@dataclass(eq=False)
class CaseAhead:
    """It is read when it is first asked for. The workbench takes it over with its ``routes``.

    ``channel`` is another image than the choice's own.
    """

    choice: CaseChoice
    channel: MaskSource | None = None
    routes: PayloadRoutes = field(default_factory=PayloadRoutes)

    def __post_init__(self) -> None:
        self._stamp = self._stamp_files()
        self._opened: OpenCase | None = None
        self._opening = threading.Lock()

    @property
    def is_unchanged(self) -> bool:
        return self._stamp == self._stamp_files()

    def holds(self, choice: CaseChoice) -> bool:
        """Whether this is that case of that edition, with its files as they are now."""
        own = self.choice
        return own.id == choice.id and own.is_same_edition(choice) and self.is_unchanged

    def open(self) -> OpenCase:
        """Whoever asks while it is being read waits for that, and reads nothing twice."""
        with self._opening:
            if self._opened is None:
                opened = self.choice.open(self.choice.read_options)
                with suppress(InputError):  # the open row says what is wrong with its channel
                    opened = opened.with_image(self.channel) if self.channel else opened
                self._opened = opened
            return self._opened

    def _stamp_files(self) -> object:
        return self.choice.stamp_files(self.channel or self.choice.image)
