"""The spellings of one organ in AAPM TG-263, in clinics and in the names that models use.

Only names of the very same structure belong here. An orbit is not an eye, a canal is not a cord,
and a femur is not its head, even though some clinics use one word for the other.
"""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product

_GLAND, _BONE, _MUSCLE = "gland|glnd|", "bone|", "muscle|musc|"
_ARTERY, _VEIN = "artery|a", "vein|vena|v"
_INFERIOR, _MIDDLE, _SUPERIOR = "inferior|inf|i", "middle|mid|m", "superior|sup|s"
_CONSTRICTOR = f"constrictor|constrict pharyngeal| {_MUSCLE}"
_INTERNAL, _EXTERNAL = "internal|int", "external|ext"

# Each line is one structure, and semicolons part its names. The words of a name may come in any
# order, as TG-263 has each name reversed too. A bar parts the spellings of a word, and a word that
# ends in a bar may be left out. A side is no part of these names.
_STRUCTURES = f"""
arytenoid cartilage|cartlg|
brachial plexus|plex
brain stem
cavity|cav nasal
chiasm|chiasma optic|
constrictor|constrict pharyngeal| {_MUSCLE}; pcm
{_CONSTRICTOR} {_INFERIOR}; pcm {_INFERIOR}; ipc
{_CONSTRICTOR} {_MIDDLE}; pcm {_MIDDLE}; mpc
{_CONSTRICTOR} {_SUPERIOR}; pcm {_SUPERIOR}; spcm
cricoid cartilage|cartlg|
digastric {_MUSCLE}
eye|eyeball|globe
hyoid {_BONE}
inner|internal ear
middle ear
lacrimal {_GLAND}
larynx supraglottic|sg; supraglottis
lens eye|
mandible {_BONE}
masseter {_MUSCLE}
optic|opt nerve|nrv
oral cavity|cav
palate hard
palate soft
parotid {_GLAND}
pineal {_GLAND}
pituitary {_GLAND}; hypophysis
platysma {_MUSCLE}
pterygoid lateral|lat {_MUSCLE}
pterygoid medial|med {_MUSCLE}
spinal canal
spinal| cord
sternocleidomastoid|sclmast|scm {_MUSCLE}
sublingual|subling {_GLAND}
submandibular|submand {_GLAND}; smg
temporal lobe
frontal lobe
occipital lobe
parietal lobe
temporomandibular|tm joint; tmj
thyroid {_GLAND}
thyroid cartilage|cartlg
tongue base of|
aorta {_ARTERY}|
atrium heart|
brachiocephalic|brachiocephls trunk|{_ARTERY}
brachiocephalic|brachioceph {_VEIN}
carotid common| {_ARTERY}|
chest wall
clavicle|clavicula {_BONE}
iliac {_ARTERY}
iliac {_ARTERY} {_EXTERNAL}
iliac {_ARTERY} {_INTERNAL}
iliac {_VEIN}
iliac {_VEIN} {_EXTERNAL}
iliac {_VEIN} {_INTERNAL}
{_INFERIOR} venacava v|; ivc
{_SUPERIOR} venacava v|; svc
jugular {_INTERNAL} {_VEIN}|
lad {_ARTERY}|
portal {_VEIN}
pulmonary {_ARTERY}
pulmonary {_VEIN}
subclavian {_ARTERY}
subclavian {_VEIN}
thymus {_GLAND}
adrenal {_GLAND}
anal canal
bladder urinary|
bowel bag
bowel large
bowel small
cauda equina
femur|femoral|fem head
gall bladder
penile bulb
rectum|rectal wall
seminal vesicles|vesicle|ves
sigmoid colon|
"""
_LOBES = {"u": "upper", "m": "middle", "l": "lower"}
_VERTEBRAE = {"c": 7, "t": 12, "l": 5, "s": 5}
_RIBS = 12


@cache
def list_synonyms() -> dict[str, str]:
    """Map each known name, in lower case and without gaps, to the first name of its structure."""
    synonyms: dict[str, str] = {}
    for names in list_structures():
        synonyms |= dict.fromkeys(names, names[0])
    return synonyms


def list_structures() -> Iterator[list[str]]:
    for line in [*_STRUCTURES.strip().splitlines(), *_list_numbered()]:
        yield [spelling for name in line.split(";") for spelling in _spell(name)]
    for (letter, lobe), side in product(_LOBES.items(), ("left", "right")):
        spelled = [f"{name}{side}" for name in _spell(f"lung {lobe} lobe")]
        yield [*spelled, *_spell(f"lung {side[0]}{letter}l")]


def _list_numbered() -> Iterator[str]:
    for region, count in _VERTEBRAE.items():
        for level in range(1, count + 1):
            yield f"vertebrae|vertebra|vb {region}{level}|{region}{level:02}"
    for level in range(1, _RIBS + 1):
        yield f"rib{level}|rib{level:02}"


def _spell(name: str) -> Iterator[str]:
    for words in product(*(word.split("|") for word in name.split())):
        yield from map("".join, permutations(filter(None, words)))
