"""What a run was made of, in words that may be mailed: a path tells of a machine and its owner."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from segviz.core.messages import FrontEnd, word_message
from segviz.core.model_thresholds import format_model_threshold
from segviz.core.notes import OF_DETECTIONS, Note, NoteCode
from segviz.core.probability import HALF, format_threshold
from segviz.core.roster import Roster
from segviz.formatting.numbers import format_count
from segviz.formatting.text import list_first
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.match.name_pairing import list_roster, pair_names
from segviz.io.options import MODEL_THRESHOLDS
from segviz.io.sources import MaskSource
from segviz.results.run_notes import list_run_notes
from segviz.results.tabulation import word_notes
from segviz.runs.plan import RunPlan
from segviz.runs.records import CaseResult

_BEFORE_PATH = r"""(?<![^\s'"(\[=:])"""
_PATH_START = re.compile(_BEFORE_PATH + r"(?:[A-Za-z]:|~|\.\.)?[/\\]+[^\s/\\]")
# These facts quote an exception, or a sentence of format 1. No other fact can hold a path.
_QUOTING_FACTS = {NoteCode.UNDEFINED_SCORE: "reason", NoteCode.TEXT: "text"}


@dataclass(frozen=True, eq=False)
class Provenance:
    """Options are spelled as flags, so that a report reads the same wherever it was made."""

    plan: RunPlan
    results: Sequence[CaseResult]
    conditions: Sequence[str] = ()  # of Results.filter

    def name_inputs(self, role: str, models: Sequence[str]) -> str:
        """Name the file or the folder that holds these models' sources in one role."""
        given = (each.sources.get(role) for each in self.plan.inputs if each.model in models)
        return _name_sources(list(filter(None, given)))

    def shorten_models(self) -> dict[str, str]:
        """Models whose folders have equal names are called by their paths. Keep the ends."""
        models = {each.model for each in self.plan.inputs}
        paths = {model: PurePath(model).parts for model in models if _PATH_START.match(model)}
        for depth in range(1, max(map(len, paths.values()), default=0)):
            ends = {model: "/".join(parts[-depth:]) for model, parts in paths.items()}
            if len({ends.get(model, model) for model in models}) == len(models):
                return ends
        return {}

    def list_settings(
        self, without: Collection[str] = (), models: Collection[str] | None = None
    ) -> Iterator[str]:
        """With ``models``, list only the thresholds at which their maps were cut."""
        settings = {**self.plan.settings, "average": self.plan.score_settings.average}
        threshold, own = settings.pop("threshold"), settings.pop(MODEL_THRESHOLDS, {})
        settings.pop("custom_metrics", None)
        mapped = self.find_mapped_models() | self.find_detectors()
        # Annotations get the threshold 0 whether or not they have scores.
        own = {model: each for model, each in own.items() if each or model in mapped}
        is_shared = threshold != HALF or bool(self.find_mapped_models() or mapped - own.keys())
        if models is not None:
            cut = [x for x in models if x in mapped and "threshold" not in without]
            is_shared, own = any(x not in own for x in cut), {x: own[x] for x in cut if x in own}
        if is_shared:
            settings["threshold"] = format_threshold(threshold)
        short = self.shorten_models()
        settings |= {f"threshold of {short.get(x, x)}": format_model_threshold(own[x]) for x in own}
        if roi := self.name_inputs("roi", [each.model for each in self.plan.inputs]):
            settings["roi"] = roi
        else:
            settings.pop("roi", None)
        if observers := self.plan.observers:
            short = self.shorten_models()
            settings["observers"] = [short.get(name, name) for name in observers]
        if "names" in settings:
            table = self.plan.read_options.label_table
            settings["names"] = f"for {format_count(len(table.names), 'label')}"
            if table.unions:
                settings["regions"] = {name: list(each) for name, each in table.unions.items()}
        if "aliases" in settings:
            settings["aliases"] = f"for {format_count(len(settings['aliases']), 'name')}"
        for name, value in settings.items():
            if value is not None and name not in without:
                title = name if " " in name else name.replace("_", " ")  # a model's name stays
                yield f"{title} {format_option(value)}"
        if self.conditions:
            yield f"only the rows with {' and '.join(self.conditions)}"

    def list_roster(self) -> Roster:
        """List the structures of every pair of files."""
        summaries = (result.interpretation.summaries for result in self.results)
        return list_roster([pair_names(each, self.plan.read_options) for each in summaries if each])

    def find_mapped_models(self) -> set[str]:
        return {each.model for each in self.results if any(row.map for row in each.labels)}

    @property
    def has_structure_sets(self) -> bool:
        return any(y.is_structure_set for x in self.results for y in x.interpretation.summaries)

    def find_detectors(self) -> set[str]:
        """Name the models whose objects have scores."""
        return {x.model for x in self.results if any(y.code in OF_DETECTIONS for y in x.notes)}

    def word_errors(self, models: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        """Give the model, the case and the reason of each failure."""
        for result in self.results:
            if result.error and result.model in models:
                inputs = self.plan.due[result.key]
                first, *rest = result.error
                if isinstance(first, str):
                    first = _shorten_subject(first, inputs)
                text = word_message((first, *rest), FrontEnd.TERMINAL)
                yield *result.key, _hide_paths(text, inputs)

    def word_notes(self, models: Sequence[str]) -> list[str]:
        own = [self._hide_in_notes(each) for each in self.results if each.model in models]
        of_run = [note.word(FrontEnd.TERMINAL) for note in list_run_notes(self.plan, self.results)]
        return [*of_run, *word_notes(own, FrontEnd.TERMINAL)]

    def _hide_in_notes(self, result: CaseResult) -> CaseResult:
        def hide(notes: Iterable[Note]) -> Iterator[Note]:
            for note in notes:
                if fact := _QUOTING_FACTS.get(note.code):
                    text = _hide_paths(str(note.facts[fact]), self.plan.due[result.key])
                    yield replace(note, facts={**note.facts, fact: text})
                else:
                    yield note

        rows = (replace(row, notes=tuple(hide(row.notes))) for row in result.labels)
        return replace(result, labels=tuple(rows), notes=tuple(hide(result.notes)))


def format_option(option: object, joint: str = ", ") -> str:
    if isinstance(option, bool):
        return "yes" if option else "no"
    if isinstance(option, Mapping):
        return ", ".join(f"{key}={format_option(value, '+')}" for key, value in option.items())
    if isinstance(option, list):
        return joint.join(map(format_option, option))
    return f"{option:.10g}" if isinstance(option, float) else str(option)


def _name_sources(sources: Sequence[MaskSource]) -> str:
    paths = {Path(os.path.abspath(each.path)) for each in sources if each.path}  # noqa: PTH100
    names = sorted({_name_source(each) for each in sources})
    if not paths:
        if all(each.stem for each in sources):
            return list_first(names)  # uploads
        return "arrays"
    if len(paths) == 1:
        return names[0]
    folders = {path.parent for path in paths}
    if len(folders) == len(paths) == len(names):  # each case has a folder and a name of its own
        return list_first(names)
    if len(names) > 1 and len(folders) <= len(names):
        return list_first(sorted({f"{folder.name}/" for folder in folders}))
    # Each case has a folder, with the same file names in it.
    return list_first(sorted({f"{path.parents[1].name}/*/{path.name}" for path in paths}))


def _name_source(source: MaskSource) -> str:
    return Path(os.path.abspath(source.path or source.name)).name  # noqa: PTH100


def _shorten_subject(start: str, inputs: CaseInputs) -> str:
    """An error about one file begins with its path as it was, and the run may since have moved."""
    is_one_path = _PATH_START.match(start) and len(_PATH_START.findall(start)) == 1
    for name in map(_name_source, (inputs.sources | inputs.voter_sources).values()):
        if is_one_path and start.endswith((f"/{name} ", f"\\{name} ")):
            return f"{name} "
    return start


def _hide_paths(message: str, inputs: CaseInputs) -> str:
    """Call a case's sources by their last names, in a message that segviz or a library wrote.

    Where a path that the run does not know ends, nobody can tell. So the message ends before it.
    """
    sources = inputs.sources | inputs.voter_sources
    for role, source in sources.items():  # the two masks often have the same last name
        if _PATH_START.match(source.name):
            message = message.replace(f" {source.name} ", f" the {role} {_name_source(source)} ")
    folders = {
        f"{path.parent}{os.sep}"
        for source in sources.values()
        if source.path
        for path in (source.path, source.path.resolve(), PurePath(source.name))
    }
    for folder in filter(_PATH_START.match, sorted(folders, key=len, reverse=True)):
        message = re.sub(_BEFORE_PATH + re.escape(folder), "", message)
    unknown = _PATH_START.search(message)
    return f"{message[: unknown.start()]}…" if unknown else message
