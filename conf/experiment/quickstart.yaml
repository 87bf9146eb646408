# @package _global_
# Eight algorithms on the simulated arachidonic acid pathway, at four sample sizes.
# Run: nia experiment=quickstart
# Quick: nia experiment=quickstart nia=pearson,clr_mi task.n_samples=10,20 task.repetitions=2 simulator.n_samples=30
defaults:
  - override /dataset: aa
  - override /task: benchmark

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: pearson,pcor,genenet,mrnet,clr_pearson,clr_mi,pclrc_pearson,consensus
      task.n_samples: 20,50,100,200

task:
  repetitions: 20
