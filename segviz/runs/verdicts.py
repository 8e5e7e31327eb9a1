"""Where verdicts are kept: in a saved run, or else in memory."""

import getpass
import threading
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta

from segviz.runs.records import Verdict, VerdictKey
from segviz.runs.store import Store

VERDICTS = ("acceptable", "model wrong", "reference wrong", "unsure")
REFERENCE_WRONG = "reference wrong"

Revision = Callable[[list[Verdict]], list[Verdict]]
"""From the verdicts that are kept to those that are to be written."""

# One lock serves all, so that results can be pickled. It is held for microseconds.
_IN_MEMORY = threading.Lock()


class Verdicts:
    """The verdicts of a saved run are read afresh each time. Any thread may use this."""

    def __init__(self, store: Store | None = None) -> None:
        self.store = store
        self._by_case: dict[str, dict[VerdictKey, Verdict]] = {}
        self.app_stores: list[Store] = []  # where an app that shows these results writes

    def move_to(self, store: Store) -> "Verdicts":
        """Copy the verdicts to another run. Those that an open app gives later will follow."""
        moved = Verdicts(store)
        moved.merge(self.load_all(), takes_edits=True)
        moved.app_stores = list(self.app_stores)
        return moved

    def load_all(self) -> list[Verdict]:
        """Those that were taken back are listed too, so that no older copy can return."""
        if self.store:
            own = self.store.load_verdicts()
            if not (elsewhere := self._load_from_apps(self.store)):
                return own
            united = Verdicts()  # in memory, since the caller may hold the run's lock
            united.merge([*own, *elsewhere])
            return united.load_all()
        with _IN_MEMORY:
            return self._list_held(None)

    def revise(self, revision: Revision, case: str | None = None) -> list[Verdict]:
        """Read one case's verdicts, or all, and write the changes before anybody else can."""
        if self.store:
            Verdicts(self.store).merge(self._load_from_apps(self.store))
            return self.store.revise_verdicts(revision, case)
        with _IN_MEMORY:
            changed = revision(self._list_held(case))
            for each in changed:
                self._by_case.setdefault(each.case, {})[each.key] = each
            return changed

    def merge(self, verdicts: Iterable[Verdict], *, takes_edits: bool = False) -> int:
        """Take each verdict that is newer than its reviewer's on that structure, and count them.

        An edit is another verdict or note with the same time, as a spreadsheet leaves it.
        """
        offered, count = list(verdicts), 0

        def choose_newer(kept: list[Verdict]) -> list[Verdict]:
            nonlocal count
            before = {each.key: each for each in kept}
            newer: dict[VerdictKey, Verdict] = {}
            for each in offered:
                rival = newer.get(each.key) or before.get(each.key)
                if (
                    rival is None
                    or each.time > rival.time
                    or (takes_edits and each.time == rival.time and each.content != rival.content)
                ):
                    newer[each.key] = each
            count = sum(not (x.is_blank and before.get(x.key, x).is_blank) for x in newer.values())
            return list(newer.values())

        if offered:
            self.revise(choose_newer)
        return count

    def _load_from_apps(self, own: Store) -> list[Verdict]:
        others = (x for x in self.app_stores if x.folder.resolve() != own.folder.resolve())
        return [each for store in others if store.exists for each in store.load_verdicts()]

    def _list_held(self, case: str | None) -> list[Verdict]:
        groups = self._by_case.values() if case is None else [self._by_case.get(case, {})]
        return [each for group in groups for each in group.values()]


def get_default_reviewer() -> str:
    """Return the login name."""
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):  # a container's user may have no name
        return "reviewer"


def format_time(time: datetime) -> str:
    """Write UTC at a fixed width, so that the order of the texts is that of the times."""
    return time.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def make_time_after(earlier: Iterable[Verdict]) -> str:
    """Give the present time. A change counts as newer even than what a fast clock has dated."""
    times = (datetime.fromisoformat(each.time) for each in earlier if each.time)
    return format_time(max([datetime.now(UTC), *(x + timedelta(microseconds=1) for x in times)]))
