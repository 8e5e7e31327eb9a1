"""The tolerances that challenges have published."""

from collections.abc import Mapping
from dataclasses import dataclass

from segviz.core.label_names import make_structure_key
from segviz.core.messages import Option


@dataclass(frozen=True)
class ToleranceTable:
    """``millimetres`` is keyed by a structure's spellings, separated by ``|``.

    ``plain_classes`` are labels that share a name with a region but have no tolerance.
    """

    title: str
    source: str
    millimetres: Mapping[str, float]
    naming_option: Option
    plain_classes: tuple[tuple[int, str], ...] = ()

    def find_tau(self, label: int, name: str) -> float | None:
        if (label, make_structure_key(name)) in self.plain_classes:
            return None
        for spellings, tau in self.millimetres.items():
            if name and make_structure_key(name) in map(make_structure_key, spellings.split("|")):
                return tau
        return None


TOLERANCE_TABLES = {
    "kits23": ToleranceTable(
        "KiTS23",
        "neheller/kits23, configuration/labels.py",
        {
            "kidney and masses|kidney and mass|kidney|1+2+3": 1.0330772532390826,
            "masses|mass|kidney mass|2+3": 1.1328796488598762,
            "tumour|tumor": 1.1498198361434828,
        },
        Option("labels", "kidney and masses=1+2+3,masses=2+3,tumour=2"),
        ((1, "kidney"),),  # nnU-Net calls the region 1+2+3 "kidney" too
    ),
    "flare22": ToleranceTable(
        "FLARE22",
        "JunMa11/FLARE, FLARE22/Evaluation",
        {
            "liver": 5,
            "right kidney|left kidney|RK|LK": 3,
            "spleen": 3,
            "pancreas": 5,
            "aorta": 2,
            "inferior vena cava|IVC|postcava": 2,
            "right adrenal gland|left adrenal gland|right adrenal|left adrenal|RAG|LAG": 2,
            "gallbladder|gall bladder": 2,
            "oesophagus|esophagus": 3,
            "stomach": 5,
            "duodenum": 7,
        },
        Option("names"),
    ),
}
