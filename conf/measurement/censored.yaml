# Each feature's lowest 15% missing, as below a detection limit.
defaults:
  - default
  - _self_

detection_limit: 0.15
undetected: missing
