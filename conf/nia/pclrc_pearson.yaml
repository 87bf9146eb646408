# How often a pair is among the best by CLR of Pearson correlation, over resamples.
defaults:
  - pearson@base
  - _self_

_target_: nia.infer.PCLRC
resamples: ${default:}
fraction: ${default:}  # of the samples, in each resample
keep: ${default:}  # of the pairs, in each resample
with_replacement: ${default:}
from_pool: ${default:}  # in a benchmark, draw from the whole pool instead of the subset
