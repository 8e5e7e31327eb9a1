"""The speed and the spurs of 3D skeletons: ``python -m benchmarks.skeletons [MASK ...]``.

Without files it takes the phantom's organs.
"""

import sys

import numpy as np
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

import segviz as sv
from benchmarks.measuring import measure
from benchmarks.phantom import abdomen
from segviz.core import boxes
from segviz.core.compiled.thinning import thin


def count_ends(skeleton):
    points = np.argwhere(skeleton)
    return int((KDTree(points).query_ball_point(points, 1.8, return_length=True) == 2).sum())


if __name__ == "__main__":
    sources = sys.argv[1:] or [abdomen()[0]]
    regions = [region for source in sources for region in sv.load(source).regions.values()]
    masks = [region.mask(boxes.grow(region.box, 1)) for region in regions]
    for name, method in (("segviz", thin), ("scikit-image", skeletonize)):
        skeletons = list(map(method, masks))
        voxels, ends = sum(map(np.count_nonzero, skeletons)), sum(map(count_ends, skeletons))
        print(f"{name}: {voxels} voxels and {ends} ends in {len(masks)} skeletons")
    ours, theirs = (measure(lambda f=f: list(map(f, masks))) for f in (thin, skeletonize))
    print(f"segviz {ours}; scikit-image {theirs}: {theirs.seconds / ours.seconds:.1f} times")
