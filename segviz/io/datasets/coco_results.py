"""Which image each id of a COCO results file means.

COCO's own tools write the reference's ids. Ultralytics writes a file's name, as a number if it is
one, and such numbers may well be other images' ids.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from segviz.core.errors import InputError
from segviz.core.notes import Note, NoteCode
from segviz.io.datasets.filenames import pair_names
from segviz.io.formats.coco import CocoFile


@lru_cache(maxsize=8)  # a manifest asks once per row
def pair_with_coco(results: CocoFile, reference: CocoFile, name: str) -> dict[str, str]:
    """Give the image id of each of the reference's cases, whether or not it has detections."""
    ids, named = set(results.images), results.ids_by_picture
    if named and len(named) == len(ids) and named.keys() <= reference.images.keys():
        return {case: named.get(case) or _guess_id(case, ids) for case in reference.images}
    own, numbered = set(reference.ids.values()), _number_cases(reference)
    if not ids <= own and ids <= set(numbered.values()):
        return numbered
    if not ids or ids & own:
        return dict(reference.ids)
    return pair_with_names(results, list(reference.images), name)


def pair_with_names(results: CocoFile, cases: Sequence[str], name: str) -> dict[str, str]:
    """``name`` is that of the results file."""
    ids = set(results.images)
    partners = pair_names(list(cases), list(ids)) if ids else {}
    if strays := ids - set(partners.values()):
        raise InputError(
            f"{name} names its images by ids such as {min(strays)}, which no "
            "reference has. Give the COCO file with those ids as the reference."
        )
    return {case: partners.get(case) or _guess_id(case, ids) for case in cases}


def note_other_reading(results: CocoFile, reference: CocoFile) -> tuple[Note, ...]:
    """Nothing tells ids from names if all are both."""
    ids, numbered = set(results.images), _number_cases(reference)
    if results.ids_by_picture or not ids <= set(numbered.values()) & set(reference.ids.values()):
        return ()
    for case, id in reference.ids.items():
        if id in ids and numbered[case] != id:
            return (Note(NoteCode.IDS_OR_NAMES, {"id": id, "case": case}),)
    return ()


def _number_cases(reference: CocoFile) -> dict[str, str]:
    """Give each case the id that Ultralytics would. Of 1 and 01, only one can have it."""
    ids = {x: (x.lstrip("0") or "0") if x.isdecimal() else x for x in reference.images}
    return ids if len(set(ids.values())) == len(ids) else {case: case for case in ids}


def _guess_id(case: str, ids: set[str]) -> str:
    """Give the id under which an image that has no detections yet would get them."""
    number = re.search(r"\d+$", case)
    id = str(int(number[0])) if number and next(iter(ids), "").isdecimal() else case
    return case if id in ids else id
