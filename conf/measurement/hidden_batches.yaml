# Three batches that no column names.
defaults:
  - default
  - _self_

hidden_batches: 3
