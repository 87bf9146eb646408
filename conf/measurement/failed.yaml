# One failed injection.
defaults:
  - default
  - _self_

failed: 1
