# @package _global_
# A random kinetic network, new for each seed (simulated).
defaults:
  - override /simulator: time_course
  - override /preprocess: none
  - override /prior: model
  - override /reference: model

dataset:
  _target_: nia.simulate.random_network
  n_species: ${default:}
  shape: ${default:}  # mixed, tree, chain, hub or cycle
  reversible: null  # share of the steps; null lets the seed draw it
  two_substrate: null  # likewise
  seed: ${seed}
  time: null  # null lets the seed draw it, from the network's own time scales
  spread: ${default:}  # each sample draws every constant uniformly within this share
  conditions: null  # as in sarcopenia.yaml
