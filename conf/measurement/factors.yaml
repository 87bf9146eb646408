# Two hidden causes that move every feature.
defaults:
  - default
  - _self_

factors: 2
