from .calibration import CALIBRATION_CAVEAT as CALIBRATION_CAVEAT
from .requirements import Requirement as Requirement
from .requirements import find_shortfalls as find_shortfalls
from .robustness import conclude as conclude
from .staleness import describe_changes as describe_changes
from .staleness import mark_comparison as mark_comparison
from .sweeps import TUNING_CAVEAT as TUNING_CAVEAT
from .sweeps import tabulate_curves as tabulate_curves
