# @package _global_
# One network from all samples.
task:
  _target_: nia.analysis.Infer
