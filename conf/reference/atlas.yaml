# The edges that replicate in public cohorts.
defaults:
  - /prior/atlas@_here_
