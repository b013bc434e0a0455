import numpy as np
import pytest

from termloom_services.analysis.network.dense import PANEL, best_classes, multiply, pack


@pytest.mark.parametrize(("rows", "depth", "columns"), [(1, 1, 1), (8, 96, 48), (13, 7, 50), (131, 64, 100)])
def test_products_of_any_shape_are_numpys(rows, depth, columns):
    random = np.random.default_rng(0)
    inputs, weights = (
        random.standard_normal(shape, np.float32) for shape in ((rows, depth), (depth, columns))
    )
    bias = random.standard_normal(columns, np.float32) - 100  # No padding may beat a class, however poor.
    panels, expected = pack(weights, bias), inputs @ weights + bias
    out = np.full((rows + 1, len(panels) * PANEL), 7, np.float32)
    multiply(inputs, panels, out)
    np.testing.assert_allclose(out[:rows, :columns], expected, atol=1e-3)
    assert (out[rows] == 7).all()
    assert (best_classes(inputs, panels) == expected.argmax(axis=1)).all()
