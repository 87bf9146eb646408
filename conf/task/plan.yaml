# @package _global_
# The sample size at which a NIA reaches a target accuracy or stability.
defaults:
  - override /cutoff: top_k
  - override /report: plan

task:
  _target_: nia.analysis.Plan
  metric: null  # stability, aupr, auroc, mcc, f1, precision, recall, aupr_directed, right_way
  target: ${default:}
  sizes: []  # by default 5, 7, 10, 15, 20, 30, 50, ... as far as the data allow
  times: null  # for series: the samples that each subject keeps
  interval: null  # and the least time between them
  material: null  # with dataset=compounds: blood, urine, stool, tissue or cells
  repetitions: ${default:}
