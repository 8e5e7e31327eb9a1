"""The works that metrics in several files cite."""

from segviz.metrics.base import Citation

HEIMANN = Citation(
    "Heimann et al., 2009",
    "Heimann T, van Ginneken B, Styner MA, et al. Comparison and evaluation of methods for liver "
    "segmentation from CT datasets. IEEE Transactions on Medical Imaging 28(8):1251–1265, 2009.",
)
METRICS_RELOADED = Citation(
    "Maier-Hein et al., 2024",
    "Maier-Hein L, Reinke A, Godau P, et al. Metrics reloaded: recommendations for image analysis "
    "validation. Nature Methods 21(2):195–212, 2024.",
)
