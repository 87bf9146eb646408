# How often a pair is among the best by CLR of Spearman correlation, over resamples.
defaults:
  - pclrc_pearson
  - _self_

base:
  _target_: nia.infer.Spearman
