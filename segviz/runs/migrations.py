"""The tables of a saved run, and the steps that bring each earlier format to the next.

A step works on plain JSON and imports no record, so that it keeps working as the records change.
"""

import hashlib
import json
import math
import re
import sqlite3
from collections.abc import Mapping
from typing import Any

from segviz.core.label_names import normalise_name

FORMAT = 2
Json = Any
FREE_SETTINGS = frozenset({"roi", "average"})
"""Saved results do not depend on these. A roi has a fingerprint, and an average changes no row."""

_RESULTS_TABLE = """CREATE TABLE results (
    settings TEXT, model TEXT, "case" TEXT, result TEXT NOT NULL,
    PRIMARY KEY (settings, model, "case"))"""
_VERDICTS_TABLE = """CREATE TABLE verdicts (
    model TEXT, "case" TEXT, structure TEXT, reviewer TEXT, time TEXT NOT NULL,
    verdict TEXT NOT NULL, note TEXT NOT NULL, reference TEXT NOT NULL, prediction TEXT NOT NULL,
    tp INTEGER, fp INTEGER, fn INTEGER, label INTEGER, name TEXT NOT NULL,
    PRIMARY KEY ("case", model, structure, reviewer))"""
_SCHEMA = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    _RESULTS_TABLE,
    _VERDICTS_TABLE,
)


def migrate(database: sqlite3.Connection, found: int) -> None:
    """Bring a database of the format ``found``, or a new one, to today's format."""
    if found == FORMAT:
        return
    if found == 0:
        for statement in _SCHEMA:
            database.execute(statement)
    else:
        for step in _STEPS[found - 1 :]:
            step(database)
    database.execute(f"PRAGMA user_version = {FORMAT}")


def hash_settings(settings: Mapping[str, Json]) -> str:
    """Make the key of a run's results."""
    decisive = {name: value for name, value in settings.items() if name not in FREE_SETTINGS}
    return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:16]


# Format 1

_METRICS_1 = {
    "dice", "iou", "precision", "recall", "mcc", "tversky", "volume_error", "cldice",
    "surface_dice", "hd", "hd95", "assd", "object_f1", "betti_error", "soft_dice", "soft_iou",
    "auc", "average_precision", "hit", "peak_hit", "predicted_area",
}  # fmt: skip
_ROW_FIELDS_1 = {
    "label",
    "name",
    "status",
    "unit",
    "tau",
    "notes",
    "counts",
    "tn",
    "map",
    "findings",
}
_IGNORED_2 = -2
_ROLES_1 = ("reference", "prediction", "image", "roi")
# Format 1 saved notes as sentences. These are the ones on which a methods paragraph depends.
_NOTES_1 = {
    "threshold": r"The mask is the map above the threshold (?P<threshold>\S+)\.",
    "scaled_threshold": (
        r"The mask is the map, scaled to span 0 to 1, above the threshold (?P<threshold>\S+)\."
    ),
    "softmax": r"The (?P<role>\w+) has one channel per class; the first is the background\.",
    "resampled_mask": r"The (?P<role>\w+) was resampled from (?P<grid>.+) by nearest neighbour\.",
    "resampled_map": r"The (?P<role>\w+) was resampled from (?P<grid>.+) by linear interpolation\.",
    "void": (
        r"The (?P<role>\w+) has (?P<count>[\d,]+) (?P<element>\w+)s of (?P<value>\d+), "
        r"which were left out as void\."
    ),
}


def _migrate_1_to_2(database: sqlite3.Connection) -> None:
    facts = {name: json.loads(text) for name, text in database.execute("SELECT * FROM facts")}
    entries = facts.pop("entries", ())
    facts["inputs"] = list(map(_convert_entry_1, entries))
    members = {(entry["model"], entry["case"]): _find_members_1(entry) for entry in entries}
    facts["known_files"] = facts.pop("digests", {})
    keys = {}
    if settings := facts.get("settings"):
        facts["settings"] = _declare_custom_metrics_1(settings)
        keys[hash_settings(settings)] = hash_settings(facts["settings"])
    database.execute("DELETE FROM facts")
    database.executemany(
        "INSERT INTO facts VALUES (?, ?)", [(name, json.dumps(facts[name])) for name in facts]
    )
    database.execute(_RESULTS_TABLE)
    for key, model, case, text in database.execute("SELECT * FROM records").fetchall():
        result = json.dumps(_convert_record_1(json.loads(text), members.get((model, case), {})))
        database.execute(
            "INSERT INTO results VALUES (?, ?, ?, ?)", (keys.get(key, key), model, case, result)
        )
    _convert_verdicts_1(database, settings or {}, members)
    database.execute("DROP TABLE records")


def _convert_verdicts_1(database: sqlite3.Connection, settings: Json, members: Json) -> None:
    # Where a row had a verdict under its name and one under its number, the first was shown.
    verdicts = database.execute("SELECT * FROM verdicts ORDER BY structure DESC").fetchall()
    database.execute("DROP TABLE verdicts")
    database.execute(_VERDICTS_TABLE)
    records: dict[tuple[str, str], list[Json]] = {verdict[:2]: [] for verdict in verdicts}
    latest_first = 'SELECT model, "case", record FROM records ORDER BY settings = ? DESC'
    for model, case, text in database.execute(latest_first, [hash_settings(settings)]):
        if (model, case) in records:
            records[model, case].append(json.loads(text))
    taken = set()
    for model, case, old, verdict, note, inputs in verdicts:
        structure, row = _find_structure_1(old, inputs, records[model, case], settings)
        if (model, case, structure) in taken:
            structure = f"replaced {old}"
        taken.add((model, case, structure))
        own = members.get((model, case), {})
        hashes = inputs[:12] + own.get("reference", ""), inputs[12:] + own.get("prediction", "")
        database.execute(
            "INSERT INTO verdicts VALUES (?, ?, ?, '', '', ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (model, case, structure, verdict, note, *hashes, *row),
        )


def _find_structure_1(
    old: str, inputs: str, records: list[Json], settings: Json
) -> tuple[str, tuple[Json, ...]]:
    """Format 1 went by the name or the number in the table, and format 2 goes by the files.

    Return the new key, with the counts, the label and the name of the row that was judged.
    """
    kind, _, text = old.partition(" ")
    given = (settings.get("names") or {}).get("names", {})

    def is_meant(label: int | str, name: str) -> bool:
        return text == (normalise_name(name) if kind == "name" else str(label))

    found = [(x, row) for x in records for row in x["rows"] if is_meant(row["label"], row["name"])]
    if not found:  # the label was absent, or the case has failed since
        numbers = [text] if kind == "label" else [x for x in given if is_meant(x, given[x])]
        label = int(numbers[0]) if numbers else None
        name = given.get(str(label), text if kind == "name" else "")
        return f"label {label}" if numbers else old, (None, None, None, label, name)
    record, row = found[0]
    judged = "".join(record["digests"].get(role, "")[:12] for role in _ROLES_1[:2])
    facts = *(row["counts"] if judged == inputs else [None] * 3), row["label"], row["name"]
    if not record["surveys"] or not record["plans"]:
        is_given = row["name"] in given.values()
        return f"label {row['label']}" if is_given else old, facts
    if settings.get("map_reference"):
        return old if kind == "name" else f"row {text}", facts
    # Only the latest settings were saved, so only their record shows which names were given.
    is_own = any(
        row["name"] in survey["names"].values()
        and (
            survey["coding"] == "structures" or not given or given.items() - survey["names"].items()
        )
        for survey in records[0]["surveys"]
    )
    is_listed = any(row["name"] in survey["names"].values() for survey in record["surveys"])
    if kind == "name" and (is_own or not is_listed):
        return old, facts
    survey, moves = record["surveys"][0], dict(record["plans"][0][0])
    held = {value: 1 if survey["white"] else value for value in survey["values"]}
    stored = [str(value) for value, own in held.items() if moves.get(own, own) == row["label"]]
    return f"label {'+'.join(stored) or row['label']}", facts


def _find_members_1(entry: Json) -> dict[str, str]:
    """Format 1 left the ``:name`` of an array in an NPZ out of its fingerprint."""
    paths = {role: entry[role][-1] for role in _ROLES_1 if entry[role]}
    found = {role: re.search(r"(?i)\.npz(:[^/\\]+)$", path) for role, path in paths.items()}
    return {role: match[1] for role, match in found.items() if match}


def _declare_custom_metrics_1(settings: Json) -> Json:
    """Of a user's own metric, format 1 saved the name alone."""
    custom = {
        column: {"name": column, "title": column}
        for column in settings["metrics"]
        if column.partition(":")[0].strip().lower() not in _METRICS_1
    }
    return settings | {"custom_metrics": custom} if custom else settings


def _convert_entry_1(entry: Json) -> Json:
    sources = {
        role: {"name": entry[role][-1], "paths": entry[role]} for role in _ROLES_1 if entry[role]
    }
    if not (entry["reference"] or entry["prediction"]):  # scored from arrays
        sources |= {role: {"name": f"the {role}"} for role in ("reference", "prediction")}
    return {name: entry[name] for name in ("model", "case", "columns")} | {"sources": sources}


def _convert_record_1(record: Json, members: Mapping[str, str]) -> Json:
    labels = [_convert_row_1(row) for row in record["rows"]]
    background = None
    if record["background"] and labels:
        tp, fp, fn = record["background"]
        tn = sum(labels[0]["counts"].values()) - tp - fp - fn
        background = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    digests = record["digests"].items()
    return {
        **{name: record[name] for name in ("model", "case", "unit", "spacing", "is_explained")},
        "labels": labels,
        "notes": [_convert_note_1(*note) for note in record["notes"]],
        "error": [record["error"]] if record["error"] else [],
        "background": background,
        "interpretation": {
            "values": record["meanings"],
            "summaries": record["surveys"],
            "renumberings": [
                {"labels": dict(moves) | ({} if void is None else {void: _IGNORED_2})}
                for moves, void in record["plans"]
            ],
        },
        "fingerprints": {
            name: text + members.get(name, "")
            for name, text in digests
            if name in _ROLES_1 and text
        },
        # A checkout may have recorded the version of another installation.
        "versions": {name: text for name, text in digests if name not in _ROLES_1}
        | {"format": "1"},
    }


def _convert_row_1(row: Json) -> Json:
    tp, fp, fn = row["counts"]
    return {
        "label": row["label"],
        "name": row["name"],
        "counts": {"tp": tp, "fp": fp, "fn": fn, "tn": row["tn"]},
        "scores": {name: value for name, value in row.items() if name not in _ROW_FIELDS_1},
        "tau": None if math.isnan(row["tau"]) else row["tau"],
        "notes": [_convert_note_1(text, [], []) for text in row["notes"]],
        "map": row.get("map"),
        "findings": [
            {"kind": each["finding"], "text": each["text"], "effect": each["effect"]}
            for each in row.get("findings", ())
        ],
    }


def _convert_note_1(text: str, remedies: Json, labels: Json) -> Json:
    option = {"name": remedies[0][0], "value": remedies[0][1]} if remedies else None
    note = {"code": "text", "facts": {"text": text}, "option": option, "labels": labels}
    for code, pattern in _NOTES_1.items():
        if match := re.fullmatch(pattern, text):
            facts: Json = match.groupdict()
            if code == "void":
                facts |= {name: int(facts[name].replace(",", "")) for name in ("count", "value")}
            return note | {"code": code, "role": facts.pop("role", "mask"), "facts": facts}
    return note


_STEPS = (_migrate_1_to_2,)
