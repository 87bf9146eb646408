# @package _global_
# One network from all samples.
task:
  _target_: runner.tasks.infer.Infer
