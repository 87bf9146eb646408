# @package _global_
# Raw intensities on a chain, a tree, stars or a random graph, new for each seed (simulated).
defaults:
  - override /simulator: gaussian
  - override /prior: model
  - override /reference: model

dataset:
  _target_: nia.simulate.graph_blueprint
  n_features: ${default:}
  shape: ${default:}  # chain, tree, hubs (stars of ten) or random
  degree: ${default:}  # the mean, for random
  seed: ${seed}

simulator:
  n_samples: 100
  intensities: raw
