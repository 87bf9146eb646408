# @package _global_
# For your own table: which NIA, which cutoff, and would more samples help?
# Run: nia experiment=choose dataset.path=my.csv
# Quick: nia experiment=choose dataset=graph dataset.n_features=12 nia=direct,pearson task.repetitions=2
defaults:
  - override /dataset: table
  - override /task: choose

objective: aupr

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: direct,atlas,genenet,glasso,clr_pearson,pearson

report:
  title: Which NIA for this table?
