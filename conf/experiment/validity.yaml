# @package _global_
# Does the default analysis hold its error rate on troubled tables? Beside GeneNet and the graphical lasso.
# Run: nia experiment=validity
# Quick: nia experiment=validity measurement=default,gaps nia=direct,genenet task.tables=3
defaults:
  - override /dataset: graph
  - override /task: validity

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      measurement: default,diluted,closed,failed,outliers,heavy_tails,gaps,censored,plates,groups,visits,drift,run,hidden_batches,unequal,duplicates,factors
      nia: direct,genenet,glasso

report:
  title: Error rates on troubled tables
