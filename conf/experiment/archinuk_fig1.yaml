# @package _global_
# Archinuk 2025, Figure 1: the reactions of the arachidonic acid model.
# Run: nia experiment=archinuk_fig1
# Quick: nia experiment=archinuk_fig1 simulator.n_samples=20
defaults:
  - override /dataset: aa
  - override /task: infer
  - override /nia: pearson
  - override /cutoff: top_k
  - override /report: none

report:
  title: Archinuk 2025, Figure 1
  figures:
    fig1:
      kind: network
      title: The arachidonic acid network
      caption: Each edge is a reaction of the model. This is the truth that the NIAs are scored on.
      table: reference_edges
      n_labels: 83
      size: [11, 8]
