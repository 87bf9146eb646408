# @package _global_
# 50 IgG glycoforms whose partial correlations follow the IgG pathway (simulated).
defaults:
  - override /simulator: gaussian
  - override /preprocess: none
  - override /prior: model
  - override /reference: model

dataset:
  _target_: nia.simulate.gaussian.igg_blueprint
