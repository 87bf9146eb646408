# @package _global_
# Benedetti Figure 2: the FDR cutoff and the number of edges against sample size.
# Run: nia experiment=benedetti_fig2
# Quick: nia experiment=benedetti_fig2 dataset=igg_simulated task.n_samples=60,200 task.repetitions=2
defaults:
  - override /dataset: glycomics
  - override /task: benchmark
  - override /cutoff: fdr
  - override /reference: none
  - override /report: none

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: pearson,pcor,genenet
      task.n_samples: 10,20,40,60,80,100,150,200,300,400,500,600,669

task:
  repetitions: 1000
cutoff:
  level: 0.01

report:
  figures:
    figure_2:
      kind: line
      title: The network at FDR 0.01 against sample size
      caption: Bands hold 95% of the subsets. A subset without edges has no cutoff.
      table: repetitions
      x: n_samples
      y: [cutoff, n_edges]
      colour: nia
      colours: {pearson: red, pcor: purple, genenet: black}
      spread: interval
      scope: sweep
