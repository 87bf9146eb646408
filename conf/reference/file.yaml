# Your own edge list or adjacency matrix.
defaults:
  - /prior/file@_here_
