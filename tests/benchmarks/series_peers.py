"""PCMCI and a dynGENIE3-style forest on saved series. Run with a Python that has tigramite.

python series_peers.py IN.npz OUT.npz, where each array is subjects x times x features.
"""

import sys
import time

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI


def pcmci(x):
    test = PCMCI(DataFrame(x, analysis_mode="multiple"), ParCorr())
    return np.abs(test.run_pcmci(tau_min=1, tau_max=1, pc_alpha=0.05)["val_matrix"][:, :, 1])


def dyngenie3(x, trees=100):
    """Each target's change plus its decay, from all features (Huynh-Thu and Geurts 2018)."""
    past, later = (part.reshape(-1, x.shape[2]) for part in (x[:, :-1], x[:, 1:]))
    scores = np.zeros((x.shape[2],) * 2)
    for j in range(len(scores)):
        kept = np.clip(np.corrcoef(past[:, j], later[:, j])[0, 1], 0, 1)
        forest = RandomForestRegressor(trees, max_features="sqrt", random_state=j)
        scores[:, j] = forest.fit(past, later[:, j] - kept * past[:, j]).feature_importances_
        scores[j, j] = 0
    return scores / scores.sum(axis=0).clip(1e-12)


found = {}
for name, x in np.load(sys.argv[1]).items():
    for peer in pcmci, dyngenie3:
        start = time.process_time()
        found[f"{name}/{peer.__name__}"] = np.nan_to_num(peer(x))
        found[f"{name}/{peer.__name__}/seconds"] = time.process_time() - start
np.savez(sys.argv[2], **found)
