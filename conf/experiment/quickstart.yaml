# @package _global_
# Six algorithms on the simulated arachidonic acid pathway, at four sample sizes.
# Run: nia experiment=quickstart
# Quick: nia experiment=quickstart nia=pearson,clr_mi task.n_samples=10,20 task.repetitions=2 simulator.n_samples=30
defaults:
  - override /dataset: aa
  - override /task: benchmark

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: pearson,pcor,genenet,mi,clr_pearson,clr_mi
      task.n_samples: 10,20,50,200

task:
  repetitions: 20
