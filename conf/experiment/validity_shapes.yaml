# @package _global_
# Does the default analysis hold its error rate on graphs of every shape and size?
# Run: nia experiment=validity_shapes
# Quick: nia experiment=validity_shapes dataset.shape=chain,hubs dataset.n_features=5,10 nia=direct task.tables=3
defaults:
  - override /dataset: graph
  - override /task: validity

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset.shape: chain,tree,hubs,random
      dataset.n_features: 5,10,20,21,50,200
      nia: direct,genenet

report:
  title: Error rates by shape and size
  figures:
    errors: {kind: line, x: dataset.n_features, x_scale: log, facet: dataset.shape}
