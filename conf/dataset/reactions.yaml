# @package _global_
# Your own kinetic model, from a table of substrate, product, V, Km and k (simulated).
defaults:
  - override /simulator: time_course
  - override /preprocess: none
  - override /prior: model
  - override /reference: model

dataset:
  _target_: nia.simulate.load_reactions
  path: ???
  decimal: ${default:}  # point or comma, where the numbers leave it open
  initial: null  # starting levels by species, such as {PC: 40000}; the rest start at 0
  time: ${default:}  # in the units of the constants
  spread: ${default:}  # each sample draws every constant uniformly within this share
  burn_in: ${default:}  # start from the mean of 500 samples read at this time
  conditions: null  # as in sarcopenia.yaml
