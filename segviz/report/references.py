"""The works that a methods paragraph cites, by their short citation."""

REFERENCES = {
    "Dice, 1945": (
        "Dice LR. Measures of the amount of ecologic association between species. Ecology "
        "26(3):297–302, 1945."
    ),
    "Hesterberg, 2014": (
        "Hesterberg T. What teachers should know about the bootstrap: resampling in the "
        "undergraduate statistics curriculum. arXiv:1411.5279, 2014."
    ),
    "Holm, 1979": (
        "Holm S. A simple sequentially rejective multiple test procedure. Scandinavian Journal "
        "of Statistics 6(2):65–70, 1979."
    ),
    "Huttenlocher et al., 1993": (
        "Huttenlocher DP, Klanderman GA, Rucklidge WJ. Comparing images using the Hausdorff "
        "distance. IEEE TPAMI 15(9):850–863, 1993."
    ),
    "Jaccard, 1912": (
        "Jaccard P. The distribution of the flora in the alpine zone. New Phytologist "
        "11(2):37–50, 1912."
    ),
    "Matthews, 1975": (
        "Matthews BW. Comparison of the predicted and observed secondary structure of T4 phage "
        "lysozyme. Biochimica et Biophysica Acta 405(2):442–451, 1975."
    ),
    "Nikolov et al., 2018": (
        "Nikolov S, Blackwell S, Zverovitch A, et al. Deep learning to achieve clinically "
        "applicable segmentation of head and neck anatomy for radiotherapy. arXiv:1809.04430, "
        "2018."
    ),
    "Shit et al., 2021": (
        "Shit S, Paetzold JC, Sekuboyina A, et al. clDice: a novel topology-preserving loss "
        "function for tubular structure segmentation. CVPR, 2021."
    ),
    "Tversky, 1977": "Tversky A. Features of similarity. Psychological Review 84(4):327–352, 1977.",
    "Wilcoxon, 1945": (
        "Wilcoxon F. Individual comparisons by ranking methods. Biometrics Bulletin 1(6):80–83, "
        "1945."
    ),
}
