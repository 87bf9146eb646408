# @package _global_
# How well a NIA does on your table, judged by its own held-out half; and at which cutoff.
defaults:
  - override /cutoff: own
  - override /prior: none
  - override /report: choose

task:
  _target_: nia.analysis.Choose
  repetitions: ${default:}
