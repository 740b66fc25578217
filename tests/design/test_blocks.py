import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from glmconsult import Spec
from glmconsult.analysis import sample_for, table_of
from glmconsult.design.blocks import Block, matrix_of
from glmconsult.design.request import resolved
from glmconsult.models.model import model_of

ROWS = 6000


@pytest.fixture(
    scope="module", params=["x + c", "x * c", "x + a + b + c", "x * b + a * c + z", "b * c + curve(x) * b"]
)
def both(request):
    """A block that holds its wider factors by their codes, and the same columns written out."""
    random = np.random.default_rng(3)
    frame = pd.DataFrame({name: random.normal(size=ROWS) for name in "xyz"})
    for name, count in {"a": 3, "b": 9, "c": 30}.items():
        frame[name] = np.char.add(name, random.integers(count, size=ROWS).astype(str))
    model = model_of(sample_for(resolved(table_of(frame), Spec(formula=f"y ~ {request.param}"))))
    matrix = model.coding.linear(model.rows, np.eye(model.coding.width)).T
    np.testing.assert_allclose(matrix_of(model.coding, model.rows), matrix)
    return Block(model.coding, model.rows), matrix


def test_products_agree_with_the_full_matrix(both):
    (block, matrix), random = both, np.random.default_rng(4)
    weights, inner = random.normal(size=ROWS), random.normal(size=(matrix.shape[1],) * 2)
    members = sparse.random_array((ROWS, 7), density=0.1, format="csr", rng=random)
    np.testing.assert_allclose(block.linear(inner[:2]), inner[:2] @ matrix.T, atol=1e-9)
    np.testing.assert_allclose(block.sums(weights), weights @ matrix, atol=1e-9)
    np.testing.assert_allclose(block.sums(members), matrix.T @ members.toarray(), atol=1e-9)
    np.testing.assert_allclose(block.gram(weights), matrix.T * weights @ matrix, atol=1e-9)
    np.testing.assert_allclose(block.quadratic(inner), (matrix @ inner * matrix).sum(axis=1), atol=1e-9)


@pytest.mark.parametrize("copies", [2, 11])
def test_stacked_copies_agree_with_the_full_matrix(both, copies):
    (block, matrix), scales = both, np.random.default_rng(5).uniform(size=(copies, ROWS))
    stacked = np.hstack([matrix * each[:, None] for each in scales])
    np.testing.assert_allclose(block.stacked_gram(scales), stacked.T @ stacked, atol=1e-9)
