"""Reading a cohort once: what its cases together say about each file's values.

Every case is first read by itself. Only those that the cohort would read otherwise are redone.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from segviz.io.match.label_encoding import LabelEncoding, ValueSummary, vote_on_values
from segviz.io.options import ROLES, ReadOptions
from segviz.runs.records import CaseResult


def surveys_of(record: CaseResult) -> list[ValueSummary]:
    return [ValueSummary.from_plain(plain) for plain in record.surveys]


def codebook_of(records: Iterable[CaseResult], options: ReadOptions) -> LabelEncoding | None:
    pairs = [surveys_of(record) for record in records if record.surveys]
    return (
        LabelEncoding.of([pair[0] for pair in pairs], [pair[1] for pair in pairs], options)
        if pairs
        else None
    )


def meanings_of(records: Sequence[CaseResult]) -> dict[tuple[str, str], dict[str, str]]:
    """By record, how each side must be read to be like that model's others."""
    meanings = {record.key: dict(record.meanings) for record in records}
    by_model = defaultdict(list)
    for record in filter(lambda record: record.surveys, records):
        by_model[record.model].append(record)
    for own in by_model.values():
        for role, surveys in zip(ROLES, zip(*map(surveys_of, own), strict=True), strict=True):
            for record, meaning in zip(own, vote_on_values(surveys, role), strict=True):
                meanings[record.key] |= {role: meaning} if meaning else {}
    return meanings
