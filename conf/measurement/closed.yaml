# Each sample scaled to a total of 100.
defaults:
  - default
  - _self_

closed: true
