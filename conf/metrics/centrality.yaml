# Errors in degree, betweenness, closeness, harmonic closeness and PageRank.
centrality:
  _target_: nia.metrics.centrality
