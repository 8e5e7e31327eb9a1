import numpy as np
import pytest

from segviz.io.compression import CompressedContent
from segviz.io.raster import Raster


@pytest.mark.parametrize("seed", range(40))
def test_any_array_comes_back_as_it_was_when_it_was_compressed(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, [140, 140, 140])
    dtype = rng.choice(["?", "u1", "<i2", ">u2", "i8", "f4"])
    array = (rng.integers(1, 300, shape) * (rng.random(shape) < 10 ** rng.uniform(-6, 0))).astype(
        dtype
    )
    array.flat[-1] = 1
    array = [array, array.T, array[::-1, ::2], array.transpose(1, 0, 2)][seed % 4]
    expected = array.copy()
    compressed = CompressedContent.of(Raster(array))
    array[...] = 0
    restored = compressed.restore().array
    assert restored.dtype.name == expected.dtype.name
    np.testing.assert_array_equal(restored, expected)
