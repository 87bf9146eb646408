# Dilution, to which the features respond unequally.
defaults:
  - default
  - _self_

dilution: 0.5
response: 0.3
