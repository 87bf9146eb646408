# @package _global_
# Benedetti Figure 4b: the optimum when the prior's edges are swapped, or random.
# Run: nia experiment=benedetti_fig4b
# Quick: nia experiment=benedetti_fig4b dataset=igg_simulated cutoff.bootstraps=5 task.draws=2
defaults:
  - override /dataset: glycomics
  - override /nia: genenet
  - override /task: robustness

task:
  dropped: []
  swaps: [1, 2, 3, 5, 10, 20, 30, 40, 50]
  random: true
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
    figure_4b:
      kind: line
      title: Partly wrong priors
      caption: Means over resamples and draws. At every cutoff, 97.5% of random priors stay under the noise line.
      table: prior_curves
      x: cutoff
      y: mean
      spread: none
      colour: variant
      peak: true
      names: {mean: Overlap (−log10 p), variant: Prior}
      size: [7, 4.5]
      marks: [{table: metrics, y: noise, label: noise}]
    dropped: null
    swapped: null
    others: null
