# @package _global_
# Your own network, from an edge list or adjacency matrix (simulated).
defaults:
  - override /simulator: gaussian
  - override /preprocess: none
  - override /prior: model
  - override /reference: model

dataset:
  _target_: nia.simulate.gaussian.load_blueprint
  path: ???
  sheet: null  # of a workbook
