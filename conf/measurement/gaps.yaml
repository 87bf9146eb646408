# 15% of the values missing at random.
defaults:
  - default
  - _self_

gaps: 0.15
