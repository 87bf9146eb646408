# @package _global_
# Networks from many random subsets of one size, scored against the reference.
defaults:
  - override /cutoff: best_f1
  - override /report: benchmark

task:
  _target_: runner.tasks.benchmark.Benchmark
  n_samples: 200  # null for all samples
  repetitions: 100
  nodes: []  # features whose centralities are kept for every repetition
