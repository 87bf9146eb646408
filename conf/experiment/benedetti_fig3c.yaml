# @package _global_
# Benedetti Figure 3c: overlap against the cutoff and the sample size.
# Run: nia experiment=benedetti_fig3c
# Quick: nia experiment=benedetti_fig3c dataset=igg_simulated task.n_samples=60,200 task.repetitions=2
defaults:
  - override /dataset: glycomics
  - override /nia: genenet
  - override /task: benchmark
  - override /cutoff: prior
  - override /reference: none
  - override /report: none

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      task.n_samples: 10,60,110,160,210,260,310,360,410,460,510,560,610,660

task:
  repetitions: 1000
cutoff:  # as in the paper: 100 scores from 0 to 1, and the two-sided test
  axis: score
  points: 100
  max_score: 1.0
  two_sided: true
  bootstraps: 0  # the subsets are the resamples
  shuffles: 0

report:
  figures:
    figure_3c:
      kind: heatmap
      title: Mean overlap with the prior
      table: overlap_curve
      x: cutoff
      y: task.n_samples
      colour: mean
      marks:
        - {table: cutoff_marks, x: cutoff, y: task.n_samples, where: {label: [FDR 0.01, optimum]}, label: "{label}"}
      names: {mean: Overlap (−log10 p), task.n_samples: Samples}
      size: [7, 4.5]
      scope: sweep
