# How often a pair is among the best by CLR of Kendall's tau, over resamples.
defaults:
  - pclrc_pearson
  - _self_

base:
  _target_: nia.infer.Kendall
