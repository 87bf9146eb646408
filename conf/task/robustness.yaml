# @package _global_
# How far the optimal cutoff moves when the prior is incomplete, partly wrong or coarse.
defaults:
  - override /cutoff: prior
  - override /report: robustness

task:
  _target_: nia.analysis.Robustness
  dropped: ${default:}  # shares of the prior's edges
  swaps: ${default:}  # of two edges' ends, which keep every degree
  random: ${default:}  # also as many edges at random
  draws: ${default:}  # of each damaged prior
  copies: null  # a pattern such as '^IgG\d_': damage one copy of the network, and repeat it
  priors: {}  # further priors by name, each as in the group `prior`
