"""3D skeletons of the phantom's organs: ``python -m benchmarks.skeletons``."""

from skimage.morphology import skeletonize

import segviz as sv
from benchmarks.measuring import measure
from benchmarks.phantom import abdomen
from segviz.core import boxes
from segviz.core.compiled.thinning import thin

if __name__ == "__main__":
    regions = sv.load(abdomen()[0]).regions.values()
    masks = [region.mask(boxes.grow(region.box, 1)) for region in regions]
    thin(masks[-1])
    ours, theirs = (measure(lambda f=f: list(map(f, masks))) for f in (thin, skeletonize))
    print(f"segviz {ours}; scikit-image {theirs}: {theirs.seconds / ours.seconds:.1f} times")
