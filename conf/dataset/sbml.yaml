# @package _global_
# Your own kinetic model, from an SBML file (simulated).
defaults:
  - override /simulator: time_course
  - override /preprocess: none
  - override /prior: model
  - override /reference: model

dataset:
  _target_: nia.simulate.load_sbml
  path: ???
  time: ${default:}  # in the model's units
  spread: ${default:}  # each sample draws the varied constants uniformly within this share
  vary: null  # ids, names or patterns such as "Km*"; null is all but exponents and those of events
  fixed: []  # constants to hold, likewise
  species: null  # those measured, likewise; null takes all that react and can change
  currency: ${default:}  # names of species that make no edge
  burn_in: ${default:}  # start from the mean of 500 samples read at this time
  conditions: null  # as in sarcopenia.yaml
