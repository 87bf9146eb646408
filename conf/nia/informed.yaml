# @package _global_
# Direct reactions, from the data and the features' formulas or masses; gives probabilities.
defaults:
  - override /cutoff: probable

nia:
  _target_: nia.infer.Informed
