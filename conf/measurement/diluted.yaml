# Samples that differ in dilution by 50%.
defaults:
  - default
  - _self_

dilution: 0.5
