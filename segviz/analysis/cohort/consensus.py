"""Reading a cohort once: what its cases together say about each file's values.

Every case is first read by itself. Only those that the cohort would read otherwise are redone.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from segviz.analysis.record import Record
from segviz.core.segmentation import Coding
from segviz.io.codebook import Codebook, Survey
from segviz.io.options import Reading


def surveys_of(record: Record) -> list[Survey]:
    return [Survey.from_plain(plain) for plain in record.surveys]


def codebook_of(records: Iterable[Record], reading: Reading) -> Codebook | None:
    pairs = [surveys_of(record) for record in records if record.surveys]
    return (
        Codebook.of([pair[0] for pair in pairs], [pair[1] for pair in pairs], reading)
        if pairs
        else None
    )


def meanings_of(records: Sequence[Record]) -> dict[tuple[str, str], dict[str, str]]:
    """If a model's files were taken partly for labels and partly for maps, most rule."""
    taken_for: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for record in records:
        survey = surveys_of(record)[1] if record.surveys else None
        if survey and survey.coding is Coding.PROBABILITY:
            taken_for[record.model][record.key] = "probability"
        elif (
            survey
            and survey.coding in (Coding.GREYS, Coding.NUMBERS)
            and not survey.white
            and survey.values > (1,)
            and not any("map" in row for row in record.rows)
        ):
            taken_for[record.model][record.key] = "labels"
    meanings = {record.key: record.meanings for record in records}
    for verdicts in taken_for.values():
        votes = Counter(verdicts.values())
        usual = "probability" if votes["probability"] >= votes["labels"] else "labels"
        meanings |= {
            key: {"prediction": usual} for key, meaning in verdicts.items() if meaning != usual
        }
    return meanings
