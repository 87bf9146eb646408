import numpy as np
import pandas as pd
import pytest

from nia.core.dataset import Dataset


@pytest.fixture
def table():
    """Simulated log values of features with these names, and these annotations of them."""

    def make(names, **annotations):
        values = np.random.default_rng(0).normal(size=(60, len(names))).cumsum(axis=1)
        frame = pd.DataFrame(values, [f"s{i}" for i in range(60)], list(names))
        return Dataset(frame, "log", features=pd.DataFrame(annotations, list(names)))

    return make
