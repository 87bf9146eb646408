# @package _global_
# Benedetti Figure 4a: the optimum when 10 to 90% of the prior's edges are missing.
# Run: nia experiment=benedetti_fig4a
# Quick: nia experiment=benedetti_fig4a dataset=igg_simulated cutoff.bootstraps=5 task.draws=2
defaults:
  - override /dataset: glycomics
  - override /nia: genenet
  - override /task: robustness

task:
  dropped: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
  swaps: []
  random: false
  draws: 100
  copies: '^IgG\d_'  # as the authors do, damage one subclass and repeat it in the others
cutoff:  # as in the paper: 100 scores from 0 to 1, and the two-sided test
  axis: score
  points: 100
  max_score: 1.0
  two_sided: true
  bootstraps: 1000

report:
  figures:
    figure_4a:
      kind: line
      title: Incomplete priors
      caption: Means over resamples and draws, with a dot at each peak.
      table: prior_curves
      x: cutoff
      y: mean
      spread: none
      colour: variant
      peak: true
      names: {mean: Overlap (−log10 p), variant: Prior}
      size: [7, 4.5]
    dropped: null
    swapped: null
    others: null
