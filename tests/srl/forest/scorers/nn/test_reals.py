import numpy as np
import pytest

from srl.forest.scorers.nn.reals import matmul


@pytest.mark.parametrize("shape", [(0, 3, 5), (4, 0, 5), (1, 1, 1), (19, 40, 33), (151, 200, 64)])
def test_a_product_is_numpys_whatever_the_strides_and_the_other_rows(shape):
    (rows, depth, width), rng = shape, np.random.default_rng(0)
    x, weights = (rng.standard_normal(size, np.float32) for size in [(rows, depth), (depth, width)])
    found = matmul(x, weights)
    assert found == pytest.approx(x @ weights, abs=1e-4)
    assert np.array_equal(matmul(np.asfortranarray(x), np.asfortranarray(weights)), found)
    assert np.array_equal(matmul(x[-1:], weights), found[-1:])
