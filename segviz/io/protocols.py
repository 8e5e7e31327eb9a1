"""The benchmarks whose published numbers a ``protocol`` reproduces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from segviz.core.label_names import make_structure_key

Numbering = Mapping[int, int | None]
"""The class of each value that a file may store. ``None`` is void."""


@dataclass(frozen=True)
class Protocol:
    """A named bundle of ordinary options, over each of which the user's own wins.

    ``options`` are reading options as they would be typed: any of ``labels``, ``names``,
    ``ignore``, ``map``, ``map_reference``, ``largest_component``, ``fill_holes`` and
    ``connectivity``. ``metrics`` are the default columns, and ``parameters`` the defaults of a
    metric, by its name. The ``cropped`` labels count only on the slices that their reference spans.
    ``structures`` has the spellings of what each number stands for, to check a file's names by.

    Classes are numbered by their place in ``names``, as training code numbers them.
    ``label_ids`` is the benchmark's own numbering, where it has another.
    """

    title: str
    source: str
    average: str
    names: Sequence[str] = ()
    colours: Sequence[int] = ()
    void_colours: Sequence[int] = ()
    label_ids: Numbering = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    metrics: Sequence[str] = ()
    parameters: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    tau: str | None = None
    cropped: Sequence[int] = ()
    structures: Mapping[int, Sequence[str]] = field(default_factory=dict)
    publication: str = ""  # the paper that ``source`` cites, as a bibliography lists it

    @property
    def numberings(self) -> dict[str, Numbering]:
        if not self.names:
            return {}
        train_ids: Numbering = {**{each: each for each in range(len(self.names))}, 255: None}
        return {"train_ids": train_ids} | ({"label_ids": self.label_ids} if self.label_ids else {})

    def find_structure(self, name: str) -> int | None:
        key = make_structure_key(name)
        for number, spellings in self.structures.items():
            if key in map(make_structure_key, spellings):
                return number
        return None

    def get_numbering(self, name: str) -> Numbering:
        if name != "colours":
            return self.numberings[name]
        classes = {colour: number for number, colour in enumerate(self.colours)}
        return dict.fromkeys(self.void_colours) | classes


_CITYSCAPES = {
    "road": (7, 0x804080), "sidewalk": (8, 0xF423E8), "building": (11, 0x464646),
    "wall": (12, 0x66669C), "fence": (13, 0xBE9999), "pole": (17, 0x999999),
    "traffic light": (19, 0xFAAA1E), "traffic sign": (20, 0xDCDC00), "vegetation": (21, 0x6B8E23),
    "terrain": (22, 0x98FB98), "sky": (23, 0x4682B4), "person": (24, 0xDC143C),
    "rider": (25, 0xFF0000), "car": (26, 0x00008E), "truck": (27, 0x000046),
    "bus": (28, 0x003C64), "train": (31, 0x005064), "motorcycle": (32, 0x0000E6),
    "bicycle": (33, 0x770B20),
}  # fmt: skip
_CITYSCAPES_VOID = (
    0x000000, 0x6F4A00, 0x510051, 0xFAAAA0, 0xE6968C, 0xB4A5B4, 0x966464, 0x96785A, 0x00005A,
    0x00006E,
)  # fmt: skip
# The benchmark's mean includes its background, which therefore is a class like the others.
_VOC = """background class, aeroplane, bicycle, bird, boat, bottle, bus, car, cat, chair, cow,
dining table, dog, horse, motorbike, person, potted plant, sheep, sofa, train, tv monitor"""
_ADE20K = """
wall, building, sky, floor, tree, ceiling, road, bed, windowpane, grass, cabinet, sidewalk,
person, earth, door, table, mountain, plant, curtain, chair, car, water, painting, sofa, shelf,
house, sea, mirror, rug, field, armchair, seat, fence, desk, rock, wardrobe, lamp, bathtub,
railing, cushion, base, box, column, signboard, chest, counter, sand, sink, skyscraper, fireplace,
refrigerator, grandstand, path, stairs, runway, case, pool, pillow, screen door, stairway, river,
bridge, bookcase, blind, coffee, toilet, flower, book, hill, bench, countertop, stove, palm,
kitchen, computer, swivel, boat, bar, arcade, hovel, bus, towel, light, truck, tower, chandelier,
awning, streetlight, booth, television, airplane, dirt, apparel, pole, land, bannister, escalator,
ottoman, bottle, buffet, poster, stage, van, ship, fountain, conveyer, canopy, washer, plaything,
swimming, stool, barrel, basket, waterfall, tent, bag, minibike, cradle, oven, ball, food, step,
tank, trade, microwave, pot, animal, bicycle, lake, dishwasher, screen, blanket, sculpture, hood,
sconce, vase, traffic, tray, ashcan, fan, pier, crt, plate, monitor, bulletin, shower, radiator,
glass, clock, flag"""

_FLARE22 = {
    1: ("liver",), 2: ("right kidney", "RK"), 3: ("spleen",), 4: ("pancreas",), 5: ("aorta",),
    6: ("inferior vena cava", "IVC", "postcava"),
    7: ("right adrenal gland", "right adrenal", "RAG"),
    8: ("left adrenal gland", "left adrenal", "LAG"),
    9: ("gallbladder",), 10: ("oesophagus",), 11: ("stomach",), 12: ("duodenum",),
    13: ("left kidney", "LK"),
}  # fmt: skip
_KITS23 = {
    1: ("kidney", "left kidney", "right kidney"),
    2: ("tumour", "kidney tumour"),
    3: ("cyst", "kidney cyst"),
}
_ABSENT_IS_PERFECT = {"dice": {"absent": 1}, "surface_dice": {"absent": 1}}


def _split_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _make_voc_colour(number: int) -> int:
    """The bits of the number go to red, green and blue in turn, from their highest bit down."""
    return sum((number >> bit & 1) << (23 - 8 * (bit % 3) - bit // 3) for bit in range(8))


def _make_brats23(task: str, dilation: int, min_size: int) -> Protocol:
    """The enhancing tumour is 3 since 2023 and was 4 before. 374 mm is the scan's diagonal."""
    lesions = {"dilation": dilation, "min_size": min_size}
    return Protocol(
        f"BraTS 2023 {task}".strip(),
        "rachitsaluja/BraTS-2023-Metrics",
        "labels",
        options={"labels": "WT=1+2+3+4,TC=1+3+4,ET=3+4"},
        metrics=("lesion_dice", "lesion_hd95", "dice", "hd95"),
        parameters={
            "lesion_dice": {**lesions, "absent": 1},
            "lesion_hd95": {**lesions, "absent": 0, "penalty": 374},
            "dice": {"absent": 1},
            "hd95": {"absent": 0, "penalty": 374},
        },
    )


PROTOCOLS = {
    "cityscapes": Protocol(
        "Cityscapes",
        "Cordts et al. 2016; mcordts/cityscapesScripts, helpers/labels.py",
        "pooled",
        list(_CITYSCAPES),
        [colour for _, colour in _CITYSCAPES.values()],
        _CITYSCAPES_VOID,
        dict.fromkeys(range(34))
        | {label_id: number for number, (label_id, _) in enumerate(_CITYSCAPES.values())},
        publication="Cordts M, Omran M, Ramos S, et al. The Cityscapes dataset for semantic urban "
        "scene understanding. CVPR, 2016.",
    ),
    "voc": Protocol(
        "PASCAL VOC",
        "Everingham et al. 2010",
        "pooled",
        _split_names(_VOC),
        list(map(_make_voc_colour, range(21))),
        [_make_voc_colour(255)],
        publication="Everingham M, Van Gool L, Williams CKI, Winn J, Zisserman A. The PASCAL "
        "Visual Object Classes (VOC) challenge. IJCV 88(2):303–338, 2010.",
    ),
    # It has no colours here, because its usual palette gives two classes the same one.
    "ade20k": Protocol(
        "ADE20K",
        "Zhou et al. 2017; CSAILVision/sceneparsing",
        "pooled",
        _split_names(_ADE20K),
        label_ids={0: None} | {number + 1: number for number in range(150)},
        publication="Zhou B, Zhao H, Puig X, et al. Scene parsing through ADE20K dataset. CVPR, "
        "2017.",
    ),
    "nnunet": Protocol(
        "nnU-Net",
        "Isensee et al. 2021; its foreground_mean",
        "labels",
        publication="Isensee F, Jaeger PF, Kohl SAA, Petersen J, Maier-Hein KH. nnU-Net: a "
        "self-configuring method for deep learning-based biomedical image segmentation. Nature "
        "Methods 18(2):203–211, 2021.",
    ),
    "brats23": _make_brats23("", 3, 50),  # glioma, sub-Saharan Africa and paediatrics
    "brats23-men": _make_brats23("(meningioma)", 1, 50),
    "brats23-met": _make_brats23("(metastases)", 1, 2),
    "atm22": Protocol(
        "ATM'22",
        "EndoluminalSurgicalVision-IMR/ATM-22-Related-Work, evaluation/",
        "cases",
        options={"largest_component": "both", "fill_holes": "both", "connectivity": "faces"},
        metrics=("tree_length", "branch_recall", "dice", "precision"),
        parameters={
            "tree_length": {"convention": "atm22"},
            "branch_recall": {"convention": "atm22"},
        },
    ),
    "kits23": Protocol(
        "KiTS23",
        "neheller/kits23, evaluation/metrics.py",
        "labels",
        options={"labels": "kidney and masses=1+2+3,masses=2+3,tumour=2"},
        metrics=("dice", "surface_dice"),
        parameters=_ABSENT_IS_PERFECT,
        tau="kits23",
        structures=_KITS23,
    ),
    "flare22": Protocol(
        "FLARE22",
        "JunMa11/FLARE, FLARE22/Evaluation",
        "labels",
        options={
            "labels": ",".join(map(str, _FLARE22)),
            "names": ",".join(f"{x}={names[0]}" for x, names in _FLARE22.items()),
        },
        metrics=("dice", "surface_dice"),
        parameters=_ABSENT_IS_PERFECT,
        tau="flare22",
        cropped=(5, 6, 10),  # the aorta, the inferior vena cava and the oesophagus
        structures=_FLARE22,
    ),
}
