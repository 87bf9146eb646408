import numpy as np
import pandas as pd
import pytest

from nia.core.dataset import Dataset


@pytest.fixture
def measured():
    """A dataset with these features, and these annotations of them."""

    def make(names, **annotations):
        values = pd.DataFrame(np.eye(4, len(names)), ["s1", "s2", "s3", "s4"], list(names))
        return Dataset(values, features=pd.DataFrame(annotations, list(names)))

    return make


@pytest.fixture
def saved(tmp_path):
    def save(text, name="known.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def edges():
    return lambda network: sorted("-".join(sorted(pair)) for pair in network.pairs())
