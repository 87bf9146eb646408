# @package _global_
# Benedetti Figure 5: three priors on urine metabolomics; the third needs task.priors.reactions.path.
# Run: nia experiment=benedetti_fig5
# Quick: nia experiment=benedetti_fig5 dataset=igg_simulated task.priors.super_pathway.column=subclass cutoff.bootstraps=5
defaults:
  - override /dataset: metabolomics
  - override /nia: genenet
  - override /task: robustness

task:
  dropped: []
  swaps: []
  random: false
  priors:
    super_pathway: {_target_: nia.prior.from_annotation, column: super_pathway}
    reactions: {_target_: nia.prior.from_reactions, path: null, compounds: null}
cutoff:  # as in the paper: 100 scores from 0 to 1, and the two-sided test
  axis: score
  points: 100
  max_score: 1.0
  two_sided: true
  bootstraps: 100

report:
  figures:
    figure_5:
      kind: line
      title: Priors compared
      caption: Bands hold 95% of the resamples.
      table: prior_curves
      x: cutoff
      y: mean
      band: [low, high]
      colour: variant
      peak: true
      names: {mean: Overlap (−log10 p), variant: Prior}
      size: [7, 4.5]
      marks: [{table: cutoff_marks, x: cutoff, label: "{label}"}]
      x_range: [0, 0.4]
    dropped: null
    swapped: null
    others: null
