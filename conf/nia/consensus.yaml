# @package _global_
# Classical estimates weighed by a classifier trained on simulated pathways; gives probabilities.
defaults:
  - override /cutoff: probable

nia:
  _target_: nia.infer.consensus.Consensus
