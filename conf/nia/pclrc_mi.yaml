# How often a pair is among the best by CLR of mutual information, over resamples.
defaults:
  - pclrc_pearson
  - _self_

base:
  _target_: nia.infer.MutualInformation
