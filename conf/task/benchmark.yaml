# @package _global_
# Networks from many random subsets of one size, scored against the reference.
defaults:
  - override /cutoff: best_f1
  - override /report: benchmark

task:
  _target_: nia.analysis.Benchmark
  n_samples: ${default:}  # null for all samples, or half under reference=held_out
  repetitions: ${default:}
  subjects: null  # for series: the size of a subset, in place of n_samples
  times: null  # for series: the samples that each subject keeps
  interval: null  # and the least time between them
  nodes: []  # features whose centralities are kept for every repetition
