# How often a pair is among the best by CLR of Pearson correlation, over resamples.
defaults:
  - pearson@base
  - _self_

_target_: nia.infer.PCLRC
resamples: 1000
fraction: 0.75  # of the samples, in each resample
keep: 0.3  # of the pairs, in each resample
with_replacement: false
from_pool: false  # in a benchmark, draw from the whole pool instead of the subset
