# @package _global_
# Benedetti Figure 4c: the optimum of coarse priors.
# Run: nia experiment=benedetti_fig4c
# Quick: nia experiment=benedetti_fig4c dataset=igg_simulated cutoff.bootstraps=5
defaults:
  - override /dataset: glycomics
  - override /nia: genenet
  - override /task: robustness

task:
  dropped: []
  swaps: []
  random: false
  priors:
    one_sugar: {_target_: nia.prior.from_igg, rule: one_sugar}
    subclass: {_target_: nia.prior.from_igg, rule: subclass}
cutoff:  # as in the paper: 100 scores from 0 to 1, and the two-sided test
  axis: score
  points: 100
  max_score: 1.0
  two_sided: true
  bootstraps: 1000

report:
  figures:
    figure_4c:
      kind: line
      title: Coarse priors
      caption: Bands hold 95% of the resamples.
      table: prior_curves
      x: cutoff
      y: mean
      band: [low, high]
      colour: variant
      peak: true
      names: {mean: Overlap (−log10 p), variant: Prior}
      size: [7, 4.5]
    dropped: null
    swapped: null
    others: null
