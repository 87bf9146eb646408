import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from nia.analysis.learning_curve import default_sizes, learning_curve, required_size
from nia.core.arrays import to_pairs
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable
from nia.core.network import Network
from nia.core.seeds import stream
from nia.cutoff import TopK
from nia.infer import PartialCorrelation, Pearson
from nia.study import Study

NAMES = [f"f{i:02}" for i in range(12)]
LINKS = Network.from_pairs(zip(NAMES[::2], NAMES[1::2], strict=True))


def study(link, method=None, copies=1):
    x = np.random.default_rng(0).normal(size=(400 // copies, 12))
    x[:, 1::2] += link * x[:, ::2]
    subjects = pd.DataFrame({"subject": np.arange(len(x)).repeat(copies)})
    values = pd.DataFrame(x.repeat(copies, axis=0), columns=NAMES)
    data = Dataset(values, samples=subjects, subject="subject" if copies > 1 else None)
    return Study(data, method or Pearson(), TopK(6), reference=LINKS)


def test_accuracy_matches_scikit_learn():
    pilot = study(0.3)
    for size, repetition, value in learning_curve(pilot, "aupr", [10, 50], 3).to_numpy():
        rows = stream(0, "subset", int(repetition)).permutation(400)[: int(size)]
        scores = np.abs(to_pairs(np.corrcoef(pilot.samples.x[rows].T)))
        assert value == pytest.approx(average_precision_score(LINKS.labels(NAMES).edge, scores))


def test_stability_grows_to_one_with_signal():
    means = learning_curve(study(0.7), "stability", [5, 30, 200]).groupby("n_samples").value.mean()
    assert means[5] < 0.2 < means[30] < means[200] == 1


@pytest.mark.parametrize("copies", [1, 4])
def test_noise_is_never_stable_even_when_subjects_are_measured_again(copies):
    curve = learning_curve(study(0, copies=copies), "stability", [200], 40)
    assert curve.value.mean() < 0.1


def test_sizes_at_which_the_nia_cannot_run_are_left_out():
    pilot = study(0.7, PartialCorrelation())
    assert set(learning_curve(pilot, "mcc", [10, 30], 2).n_samples) == {30}
    with pytest.raises(NotApplicable, match="more samples than features"):
        learning_curve(pilot, "mcc", [10], 2)


def test_default_sizes_end_where_the_data_do():
    assert default_sizes(study(0), "stability")[-3:] == [100, 150, 200]
    assert default_sizes(study(0), "aupr")[-2:] == [300, 400]


@pytest.mark.parametrize(("target", "size"), [(0.1, 5), (0.45, 20), (0.7, 50), (0.8, None)])
def test_a_size_counts_only_if_larger_ones_hold_the_target(target, size):
    assert required_size(pd.Series({5: 0.5, 10: 0.4, 20: 0.6, 50: 0.7}), target) == size
