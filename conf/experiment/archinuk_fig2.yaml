# @package _global_
# Archinuk 2025, Figure 2: pairwise accuracy against sample size.
# Run: nia experiment=archinuk_fig2
# Quick: nia experiment=archinuk_fig2 nia=pearson,clr_pearson task.n_samples=10,20 task.repetitions=2 simulator.n_samples=30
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

report:
  title: Archinuk 2025, Figure 2
  figures:
    fig2:
      kind: line
      title: Pairwise accuracy against sample size
      caption: At the cutoff with the best F1. The curves that the paper calls FDR match FNR.
      table: repetitions
      x: n_samples
      x_scale: log
      y: [auroc, aupr, mcc, f1, fdr, fnr]
      colour: nia
      marks:
        - {y: aupr_chance, panel: aupr, label: chance}
        - {y: 0.5, panel: auroc, label: chance}
