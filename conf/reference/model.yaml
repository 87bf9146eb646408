# The true network of simulated data.
defaults:
  - /prior/model@_here_
