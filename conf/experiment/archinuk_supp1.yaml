# @package _global_
# Archinuk 2025, Supplementary Figure 1: how pairwise metrics answer to a known signal.
# Run: nia experiment=archinuk_supp1
# Quick: nia experiment=archinuk_supp1 nia.signal=0,0.5 task.n_samples=20 task.repetitions=2 simulator.n_samples=30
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
  title: Archinuk 2025, Supplementary Figure 1
  figures:
    supp1:
      kind: line
      title: Pairwise metrics of the aspirational network
      caption: AUROC and AUPR need no cutoff, so their two curves coincide.
      table: repetitions
      x: nia.signal
      y: [auroc, aupr, mcc, f1, fdr, fnr]
      colour: cutoff_rule
      style: cutoff_rule
      names: {nia.signal: Signal}
      marks:
        - {y: aupr_chance, panel: aupr, label: chance}
        - {y: 0.5, panel: auroc, label: chance}
