# @package _global_
# Archinuk 2025, Figure 4: one inferred network, coloured by its PageRank errors.
# Run: nia experiment=archinuk_fig4
# Quick: nia experiment=archinuk_fig4 task.n_samples=20 simulator.n_samples=20
defaults:
  - override /dataset: aa
  - override /task: benchmark
  - override /nia: clr_pearson
  - override /report: none

task:
  n_samples: 200
  repetitions: 1

report:
  title: Archinuk 2025, Figure 4
  figures:
    fig4:
      kind: network
      title: An inferred network over the reactions
      caption: Red metabolites have too low a PageRank, and blue ones too high.
      table: edges
      background: reference_edges
      nodes: nodes
      node_colour: pagerank_error
      size: [9, 6.5]
