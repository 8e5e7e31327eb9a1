"""Finding a tree's branches, against tracing its skeleton: ``python -m benchmarks.branches``.

Name masks after the command to measure those too.
"""

import sys
from pathlib import Path

import segviz as sv
from benchmarks.measuring import measure
from segviz.core.skeleton import Method, trace_skeleton
from segviz.core.tree import Tree

SAMPLES = Path(__file__).parents[1] / "sample_data"


def compare(path: Path, method: Method, attribute: str) -> str:
    pair = sv.Pair(path, path)
    region, grid = pair.reference, pair.grid
    points = pair.tree(method).points  # this also loads the compiled code
    skeleton = measure(lambda: trace_skeleton(region, region, grid, method))
    branches = measure(lambda: getattr(Tree(region, points, grid), attribute))
    return (
        f"{branches.outcome.count} branches in {branches}; skeleton {skeleton}: "
        f"{branches.seconds / skeleton.seconds:.2f} times"
    )


if __name__ == "__main__":
    samples = [SAMPLES / "airways" / "reference.nii.gz", SAMPLES / "vessels" / "reference.png"]
    for path in [*samples, *map(Path, sys.argv[1:])]:
        name = f"{path.parent.name}/{path.name}"
        print(f"{name}: {compare(path, 'thinning', 'branches')}")
        print(f"{name}, atm22: {compare(path, 'skimage', 'atm22_branches')}")
