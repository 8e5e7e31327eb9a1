"""What can be said only of a whole run, and not of one of its cases."""

from segviz.core.notes import Note
from segviz.runs.plan import RunPlan


def list_run_notes(plan: RunPlan) -> list[Note]:
    return list(dict.fromkeys(note for each in plan.inputs for note in each.notes))
