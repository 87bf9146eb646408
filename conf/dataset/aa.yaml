# @package _global_
# The arachidonic acid model of Jahagirdar et al. 2019: 83 metabolites (simulated).
defaults:
  - override /simulator: time_course
  - override /preprocess: none
  - override /prior: model
  - override /reference: model

dataset:
  _target_: nia.simulate.arachidonic_acid
  time: 90.0  # hours
  spread: 0.1  # each sample draws every constant uniformly within this share
  burn_in: 0.0  # start from the mean of 500 samples read at this time
  conditions: null  # as in sarcopenia.yaml
