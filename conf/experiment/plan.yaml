# @package _global_
# Study planning on a model: the samples each NIA needs to reach an accuracy, given the noise.
# Run: nia experiment=plan measurement.noise=0.05
# Quick: nia experiment=plan nia=pearson,genenet task.repetitions=2 simulator.n_samples=20
defaults:
  - override /dataset: aa
  - override /task: plan

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: pearson,clr_pearson,pcor,genenet,glasso,consensus

task:
  target: 0.5

report:
  title: How many samples are needed?
