# @package _global_
# The consensus NIA against the best standard ones, on any simulated dataset, with and without noise.
# Run: nia experiment=leaderboard
# Quick: nia experiment=leaderboard dataset=random dataset.n_species=8 nia=consensus,genenet task.n_samples=20 task.repetitions=2 simulator.n_samples=30
defaults:
  - override /dataset: aa
  - override /task: benchmark

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: consensus,genenet,clr_pearson,clr_mi,aracne
      task.n_samples: 20,200
      measurement.noise: 0,0.1

report:
  title: Leaderboard
  figures:
    aupr_by_noise:
      kind: interval
      title: Area under the precision-recall curve
      table: repetitions
      x: nia
      y: aupr
      colour: measurement.noise
      facet: task.n_samples
      marks: [{y: aupr_chance, label: chance}]
