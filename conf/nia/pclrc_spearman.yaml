# How often a pair is among the best by CLR of Spearman correlation, over resamples.
defaults:
  - spearman@base
  - _self_

_target_: nia.infer.PCLRC
resamples: 1000
fraction: 0.75
keep: 0.3
with_replacement: false
from_pool: false
