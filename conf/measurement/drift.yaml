# Each feature drifts along the run order.
defaults:
  - default
  - _self_

drift: 0.3
