"""The names under which one organ pairs, and those under which it must not."""

import random
from collections import Counter

import pytest

from segviz.core.anatomy import list_structures
from segviz.core.label_names import make_spelling_key, make_structure_key, normalise_name
from segviz.io.label_options import parse_map, quote_name
from segviz.metrics.tolerance_tables import TOLERANCE_TABLES

# TG-263's primary name comes first, then the names of data sets, of models and of clinics.
ORGANS = [
    "Bone_Mandible|Mandible|Mandible_Bone",
    "Glnd_Submand_L|L_Submand_Glnd|Submandibular-Lt|submandibular_gland_left|SMG_L|Lt SMG",
    "Glnd_Submand_R|Submandibular-Rt|SMG_R|RT SUBMANDIBULAR",
    "Glnd_Submands",
    "Parotid_L|Parotid-Lt|Lt Parotid|L_Parotid|parotid_gland_left|LTPAROTID|LParotid",
    "Parotid_R|Parotid-Rt|ParotidR|Right parotid gland",
    "Parotids",
    "Parotid_L_PRV03",
    "Parotid~_L|Lt Parotid~",
    "OpticNrv_L|Optic-Nerve-Lt|optic_nerve_left|Lt Optic Nerve",
    "OpticNrv_PRV03_L|Lt Optic Nerve PRV03",
    "OpticChiasm|Chiasm|Optic chiasma",
    "Glnd_Lacrimal_R|Lacrimal-Rt",
    "Bone_Lacrimal_R",
    "SpinalCord|Spinal-Cord|spinal_cord|Cord|CORD",
    "SpinalCord_PRV05|Cord PRV05",
    "SpinalCord_PRV",
    "SpinalCord_05|Cord_05",
    "SpinalCord+5mm|cord plus 5mm",
    "SpinalCord~",
    "SpinalCord_Cerv",
    "SpinalCanal|Spinal-Canal",
    "VocalCord",
    "Brainstem|Brain Stem|BrainStem",
    "Brainstem_03",
    "Brain",
    "Brain~",
    "Lens_L|Lens-Lt|eye_lens_left",
    "Eye_L|eyeball_left|Lt Globe",
    "Orbit_L|Orbit-Lt",
    "Cochlea_R|Cochlea-Rt",
    "Cochlear",
    "Cavity_Oral|OralCavity",
    "Musc_Constrict_S|superior_pharyngeal_constrictor|PCM_Sup",
    "Musc_Constrict_I|inferior_pharyngeal_constrictor",
    "Glnd_Thyroid|thyroid_gland|Thyroid",
    "Cartlg_Thyroid|thyroid_cartilage",
    "Glnd_Adrenal_L|adrenal_gland_left|left adrenal",
    "A_Aorta|aorta",
    "V_Venacava_I|inferior_vena_cava|IVC",
    "V_Venacava_S|superior_vena_cava",
    "A_Iliac_L|iliac_artery_left",
    "V_Iliac_L|iliac_vena_left",
    "A_Carotid_R|common_carotid_artery_right",
    "V_Portal",
    "portal_vein_and_splenic_vein",
    "Lung_L|Lung-Lt",
    "Lungs",
    "Lung_LUL|lung_upper_lobe_left",
    "Lung_LLL|lung_lower_lobe_left",
    "Lung_RML|lung_middle_lobe_right",
    "Bowel_Small|small_bowel",
    "Bladder|urinary_bladder",
    "Bladder_Wall",
    "Gallbladder",
    "Femur_Head_L|Lt Femoral Head",
    "Femur_L|femur_left",
    "VB_T07|vertebrae_T7",
    "VB_L1|vertebrae_L1",
    "Rib03_L|rib_left_3",
    "Rib03_R|rib_right_3",
    "PTV",
    "PTV!",
    "PTV_5400",
    "PTV_54.0",
]


def test_each_organ_has_one_key_and_no_other_has_it():
    keys = [set(map(make_structure_key, organ.split("|"))) for organ in ORGANS]
    assert [organ for organ, own in zip(ORGANS, keys, strict=True) if len(own) > 1] == []
    assert len(set.union(*keys)) == len(ORGANS)


def test_no_name_belongs_to_two_structures():
    uses = Counter(name for names in list_structures() for name in set(names))
    assert [name for name, count in uses.items() if count > 1] == []


def test_a_side_or_a_margin_always_makes_another_structure():
    chance, structures = random.Random(0), list(list_structures())
    for _ in range(500):
        name = chance.choice(chance.choice(structures))
        ends = "", " L", " R", " PRV", "_PRV03", "~", "+3mm", " wall"
        assert len({make_structure_key(name + end) for end in ends}) == len(ends), name


def test_a_quoted_name_survives_an_option():
    chance = random.Random(0)
    parts = ["PTV", "7", ",", "=", ":", "+", " ", "_L", ".csv", "all", "~"]
    for _ in range(500):
        name = "".join(chance.choices(parts, k=chance.randint(1, 5)))
        if any(map(str.isalnum, name)):
            (parsed,) = parse_map(f"{quote_name(name)}=1")
            assert make_spelling_key(parsed) == make_spelling_key(name), name


def test_the_key_of_saved_verdicts_knows_no_synonyms():
    assert normalise_name("Glnd_Submand_L~") == "glnd submand left"


@pytest.mark.parametrize(
    ("name", "tau"),
    [("Glnd_Adrenal_R", 2), ("V_Venacava_I", 2), ("A_Aorta", 2), ("Kidney_L", 3), ("Liver~", None)],
)
def test_published_tolerances_find_tg263_names(name, tau):
    assert TOLERANCE_TABLES["flare22"].find_tau(99, name) == tau
