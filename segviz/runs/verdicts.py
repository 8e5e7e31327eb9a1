"""What a reviewer decided about each label of each case."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from segviz.core.errors import InputError
from segviz.core.label_names import normalise_name
from segviz.io.datasets.inputs import CaseKey
from segviz.io.options import ROLES
from segviz.runs.records import CaseResult
from segviz.runs.store import Store, Verdict, VerdictKey

VERDICTS = ("acceptable", "model wrong", "reference wrong", "unsure")


@dataclass(frozen=True, eq=False)
class Verdicts:
    """The verdicts of a saved run are read afresh each time. Others are held in memory."""

    store: Store | None = None
    _unsaved: dict[VerdictKey, Verdict] = field(default_factory=dict)
    _recorded: set[VerdictKey] = field(default_factory=set)  # through this object

    def load_all(self) -> dict[VerdictKey, Verdict]:
        return self.store.load_verdicts() if self.store else self._unsaved

    def match(self, results: Iterable[CaseResult]) -> Iterator[tuple[CaseResult, int, Verdict]]:
        """Yield each result and label that has a verdict or a note."""
        verdicts = self.load_all()
        reviewed = {(key.model, key.case) for key in verdicts}
        for result in results:
            if result.key not in reviewed:
                continue
            for label, keys in _list_keys(result).items():
                if given := [verdicts[key] for key in keys if key in verdicts]:
                    yield result, label, given[0]

    def record(
        self, result: CaseResult, label: int, verdict: str | None = None, note: str | None = None
    ) -> None:
        """Change the verdict, the note or both."""
        if verdict and verdict not in VERDICTS:
            raise InputError(f"A verdict is one of {', '.join(VERDICTS)}, not {verdict!r}.")
        keys, verdicts, inputs = _list_keys(result)[label], self.load_all(), identify_masks(result)
        key = next((key for key in keys if key in verdicts), keys[0])
        if self.store:
            self.store.record_verdict(key, inputs, verdict, note)
            self._recorded.add(key)
            return
        changed = verdicts.get(key, Verdict(inputs=inputs))
        if verdict is not None:
            changed = replace(changed, verdict=verdict, inputs=inputs)
        self._unsaved[key] = changed if note is None else replace(changed, note=note)

    def move_to(self, store: Store, results: Mapping[CaseKey, CaseResult]) -> "Verdicts":
        """Copy all into a run. Its own stand, except against those given since the last save."""
        present, cleared = store.load_verdicts(), dict.fromkeys(self._recorded, Verdict())
        for key, given in (cleared | self.load_all()).items():
            if not self.store:  # arrays get their fingerprints only now
                inputs = identify_masks(results[key.model, key.case])
                store.record_verdict(key, inputs, given.verdict or None, given.note or None)
            elif key in self._recorded or key not in present:
                store.record_verdict(key, given.inputs, given.verdict, given.note)
        return Verdicts(store)


def identify_masks(result: CaseResult) -> str:
    """Make a short text that differs as soon as either mask does."""
    parts = (result.fingerprints.get(role, "").partition(":") for role in ROLES)
    return "".join(digest[:12] + colon + member for digest, colon, member in parts)


def _list_keys(result: CaseResult) -> dict[int, list[VerdictKey]]:
    """Key each label by its name first, since a new structure can renumber the others."""
    names = {each.label: normalise_name(each.name) for each in result.labels if each.name}
    uses = Counter(names.values())
    keys = {each.label: [VerdictKey(*result.key, f"label {each.label}")] for each in result.labels}
    for label, name in names.items():
        if uses[name] == 1:
            keys[label].insert(0, VerdictKey(*result.key, f"name {name}"))
    # White is label 1 among binary masks, and 255 among grey levels. New files can change which.
    for now, before in ((1, 255), (255, 1)):
        if now in keys and before not in keys and now in _list_whites(result):
            keys[now].append(VerdictKey(*result.key, f"label {before}"))
    return keys


def _list_whites(result: CaseResult) -> Iterator[int]:
    """Yield the label that 255 became in each mask that has it."""
    read = result.interpretation
    for summary, renumbering in zip(read.summaries, read.renumberings, strict=False):
        if 255 in summary.values:
            held = 1 if summary.white else 255
            yield renumbering.labels.get(held, held)
