# Both the pairwise and the centrality metrics.
defaults:
  - pairwise
  - centrality
