# 1% of the values 50 times too low.
defaults:
  - default
  - _self_

outliers: 0.01
