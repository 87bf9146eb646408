# @package _global_
# Archinuk 2025, Supplementary Figure 2: how centrality errors answer to a known signal.
# Run: nia experiment=archinuk_supp2
# Quick: nia experiment=archinuk_supp2 nia.signal=0,0.5 task.n_samples=20 task.repetitions=2 simulator.n_samples=30
defaults:
  - override /dataset: aa
  - override /task: benchmark
  - override /nia: aspirational
  - override /report: none

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      cutoff: best_f1,best_mcc
      nia.signal: range(0,1.01,0.02)

report:
  title: Archinuk 2025, Supplementary Figure 2
  figures:
    supp2:
      kind: line
      title: Centrality errors of the aspirational network
      caption: The paper shows the F1 cutoff only.
      table: repetitions
      x: nia.signal
      y: [betweenness_mae, closeness_mae, degree_mae, pagerank_mae]
      y_range: [0, null]
      colour: cutoff_rule
      style: cutoff_rule
      names: {nia.signal: Signal}
