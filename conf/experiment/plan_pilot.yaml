# @package _global_
# Study planning on a pilot table: the samples each NIA needs for edges that a second study repeats.
# Run: nia experiment=plan_pilot dataset.path=pilot.csv
# Quick: nia experiment=plan_pilot dataset=aa nia=pearson,genenet task.repetitions=2 simulator.n_samples=20
defaults:
  - override /dataset: table
  - override /task: plan

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: pearson,spearman,clr_pearson,genenet,glasso,consensus

task:
  metric: stability
  target: 0.5

report:
  title: How many samples give a stable network?
