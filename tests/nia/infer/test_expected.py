"""Against the answers of independent software on the arachidonic acid samples."""

import numpy as np
import pandas as pd
import pytest

from nia.core.arrays import to_matrix, to_pairs
from nia.infer import Bicor, GeneNet, MutualInformation, PartialCorrelation, infer
from nia.infer.clr import clr
from nia.infer.mrnet import mrnet


@pytest.fixture
def expected(shared):
    def read(name):
        table = pd.read_csv(shared / f"expected/{name}.csv", index_col=0)
        return to_pairs(table.sort_index().sort_index(axis=1).to_numpy())

    return read


def test_bicor_matches_wgcna(aa_samples, expected):
    np.testing.assert_allclose(infer(aa_samples, Bicor()).weight, expected("aa_bicor"), 0, 1e-9)


def test_mi_matches_scikit_learn(aa_samples, expected):
    error = abs(infer(aa_samples, MutualInformation()).score - expected("aa_mi"))
    assert (error < 0.01).mean() >= 0.999


@pytest.mark.parametrize("function", [clr, mrnet])
def test_clr_and_mrnet_match_minet(function, expected):
    found = to_pairs(function(to_matrix(expected("aa_mi"))))
    np.testing.assert_allclose(found, expected(f"aa_mi_{function.__name__}"), 0, 1e-9)


def test_pcor_matches_ppcor(aa_samples, expected):
    found = infer(np.log(aa_samples.iloc[:, :20]), PartialCorrelation(), p_values=True)
    np.testing.assert_allclose(found.weight, expected("aa_log_first20_pcor"), 0, 1e-9)
    np.testing.assert_allclose(found.p_value, expected("aa_log_first20_pcor_pvalues"), 1e-6)


@pytest.mark.parametrize("n", [40, 200])
def test_genenet_matches_r(n, aa_samples, expected):
    found = infer(np.log(aa_samples[:n]), GeneNet())
    np.testing.assert_allclose(found.weight, expected(f"aa_log_n{n}_genenet"), 0, 1e-9)
