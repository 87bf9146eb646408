import numpy as np
import pandas as pd
import pytest

from nia.compare import Groups
from nia.core.dataset import Dataset


@pytest.fixture
def grouped():
    """Groups a, b, ... from one array each, with features f00, f01, ..."""

    def build(*parts, scale="log", subject=None, within=None):
        values = pd.DataFrame(np.vstack(parts)).rename(columns="f{:02}".format)
        labels = np.repeat(list("abcd")[: len(parts)], [len(part) for part in parts])
        samples = pd.DataFrame({"group": labels, "subject": subject, "batch": within})
        named = None if subject is None else "subject"
        data = Dataset(values, scale, samples=samples, subject=named)
        return Groups.of(data, "group", within=None if within is None else "batch")

    return build
