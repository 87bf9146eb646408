# @package _global_
# Archinuk 2025, Supplementary Figure 3: PCLRC resampling from the whole pool.
# Run: nia experiment=archinuk_supp3
# Quick: nia experiment=archinuk_supp3 nia=pclrc_pearson,pclrc_spearman nia.resamples=10 task.n_samples=10,20 task.repetitions=2 simulator.n_samples=30
defaults:
  - override /dataset: aa
  - override /task: benchmark
  - override /nia: pclrc_pearson
  - override /report: none

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: pclrc_pearson,pclrc_spearman,pclrc_kendall,pclrc_bicor,pclrc_mi
      task.n_samples: 5,10,20,50,100,200

nia:
  from_pool: true

report:
  title: Archinuk 2025, Supplementary Figure 3
  figures:
    supp3:
      kind: line
      title: PCLRC with each resample drawn from the whole pool
      caption: The curves that the paper calls FDR match FNR.
      table: repetitions
      x: n_samples
      x_scale: log
      y: [auroc, aupr, mcc, f1, fdr, fnr]
      colour: nia
      marks:
        - {y: aupr_chance, panel: aupr, label: chance}
        - {y: 0.5, panel: auroc, label: chance}
