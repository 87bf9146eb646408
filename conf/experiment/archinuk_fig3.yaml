# @package _global_
# Archinuk 2025, Figure 3: centrality errors, and the PageRank of three metabolites.
# Run: nia experiment=archinuk_fig3
# Quick: nia experiment=archinuk_fig3 nia=pearson,clr_pearson task.n_samples=10,20 task.repetitions=2 simulator.n_samples=30
defaults:
  - override /dataset: aa
  - override /task: benchmark
  - override /report: none

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: pearson,mi,clr_pearson,clr_mi,pclrc_pearson,pclrc_mi
      task.n_samples: 5,10,20,50,100,200

task:
  nodes: [AA, PGE2, 5_oxoETE]  # central, intermediate and distal

report:
  title: Archinuk 2025, Figure 3
  figures:
    fig3_centrality:
      kind: line
      title: Centrality errors (A to D)
      caption: Mean absolute difference from the reference network; 0 is a match.
      table: repetitions
      x: n_samples
      x_scale: log
      y: [betweenness_mae, closeness_mae, degree_mae, pagerank_mae]
      y_range: [0, null]
      colour: nia
    fig3_pagerank:
      kind: line
      title: PageRank of single metabolites (E to G)
      table: node_repetitions
      x: n_samples
      x_scale: log
      y: pagerank
      y_range: [0, null]
      colour: nia
      facet: node
      free: true
      marks: [{y: pagerank_reference, label: reference}]
