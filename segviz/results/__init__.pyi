from .for_app import add_cohorts_verdicts as add_cohorts_verdicts
from .for_app import gather_held_verdicts as gather_held_verdicts
from .for_app import stamp_cases as stamp_cases
from .results import Results as Results
from .results import mark_observers as mark_observers
from .results import open_run as open_run
from .results import share_scores as share_scores
from .results import write_copies as write_copies
