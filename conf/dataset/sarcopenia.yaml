# @package _global_
# Young and aged muscle: the arachidonic acid model with 15-PGDH raised (simulated).
defaults:
  - override /simulator: time_course
  - override /preprocess: none
  - override /prior: model
  - override /reference: model

dataset:
  _target_: nia.simulate.arachidonic_acid
  time: 20.0  # hours
  spread: ${default:}  # each sample draws every constant uniformly within this share
  burn_in: 90.0  # start from the mean of 500 samples read at this time
  conditions:  # factors on a reaction's constants, or on its whole `rate` (Archinuk et al. 2025)
    young: []
    aged:
      - {reaction: PGE2 -> 15k_PGE2, V: 1000, Km: 2.5}
      - {reaction: PGD2 -> 15k_PGD2, V: 1000, Km: 2.5}

simulator:
  n_samples: 200
