# @package _global_
# The sample size at which a NIA reaches a target accuracy or stability.
defaults:
  - override /cutoff: top_k
  - override /report: plan

task:
  _target_: nia.analysis.Plan
  metric: null  # stability, aupr, auroc, mcc, f1, precision, recall; null is aupr given a reference
  target: ${default:}
  sizes: []  # by default 5, 7, 10, 15, 20, 30, 50, ... as far as the data allow
  material: null  # with dataset=compounds: blood, urine, stool, tissue or cells
  repetitions: ${default:}
