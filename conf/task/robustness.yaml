# @package _global_
# How far the optimal cutoff moves when the prior is incomplete, partly wrong or coarse.
defaults:
  - override /cutoff: prior
  - override /report: robustness

task:
  _target_: runner.tasks.robustness.Robustness
  dropped: [0.25, 0.5, 0.75, 0.9]  # shares of the prior's edges
  swaps: [5, 20, 50]  # of two edges' ends, which keep every degree
  random: true  # also as many edges at random
  draws: 20  # of each damaged prior
  copies: null  # a pattern such as '^IgG\d_': damage one copy of the network, and repeat it
  priors: {}  # further priors by name, each as in the group `prior`
