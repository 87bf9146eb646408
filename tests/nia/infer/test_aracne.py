from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from nia.core.arrays import to_matrix
from nia.infer import MutualInformation, infer
from nia.infer.aracne import ARACNE, prune


@pytest.mark.parametrize("tolerance", [0.0, 1.5])
@pytest.mark.parametrize("p", [2, 3, 12])
def test_matches_a_loop_over_triplets(p, tolerance):
    scores = to_matrix(np.random.default_rng(p).integers(0, 9, p * (p - 1) // 2).astype(float))
    expected = scores.copy()
    for i, j, k in permutations(range(p), 3):
        if scores[i, j] + tolerance < min(scores[i, k], scores[j, k]):
            expected[i, j] = 0
    np.testing.assert_array_equal(prune(scores + 99 * np.eye(p), tolerance), expected)


def test_matches_minet(shared):
    mi, expected = (
        pd.read_csv(shared / f"expected/{name}.csv", index_col=0).to_numpy().copy()
        for name in ("aa_mi", "aa_mi_aracne")
    )
    np.testing.assert_allclose(prune(mi, 0.0), expected, atol=1e-9)


def test_leaves_the_links_of_a_chain():
    x = np.random.default_rng(0).normal(size=(1000, 4)).cumsum(axis=1)
    scores = infer(pd.DataFrame(x), ARACNE(MutualInformation())).to_frame().to_numpy()
    assert np.argwhere(np.triu(scores)).tolist() == [[0, 1], [1, 2], [2, 3]]
