# @package _global_
# Networks from many random subsets of one size, scored against the reference.
defaults:
  - override /cutoff: best_f1
  - override /report: benchmark

task:
  _target_: nia.analysis.Benchmark
  n_samples: ${default:}  # null for all samples
  repetitions: ${default:}
  nodes: []  # features whose centralities are kept for every repetition
