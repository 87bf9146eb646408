# Each column shuffled on its own: a null for any table.
defaults:
  - default
  - _self_

shuffle: true
