# @package _global_
# The arachidonic acid model of Jahagirdar et al. 2019: 83 metabolites (simulated).
defaults:
  - override /simulator: time_course
  - override /preprocess: none
  - override /prior: model
  - override /reference: model

dataset:
  _target_: nia.simulate.arachidonic_acid
  time: ${default:}  # hours
  spread: ${default:}  # each sample draws every constant uniformly within this share
  burn_in: ${default:}  # start from the mean of 500 samples read at this time
  conditions: null  # as in sarcopenia.yaml
