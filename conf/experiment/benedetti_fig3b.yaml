# @package _global_
# Benedetti Figure 3b: overlap with the prior against the cutoff, for three NIAs.
# Run: nia experiment=benedetti_fig3b
# Quick: nia experiment=benedetti_fig3b dataset=igg_simulated cutoff.bootstraps=5
defaults:
  - override /dataset: glycomics
  - override /cutoff: prior
  - override /report: none

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: pearson,pcor,genenet

cutoff:  # as in the paper: 100 scores from 0 to 1, and the two-sided test
  axis: score
  points: 100
  max_score: 1.0
  two_sided: true
  bootstraps: 1000

report:
  figures:
    figure_3b:
      kind: line
      title: Overlap with the prior against the cutoff
      caption: Bands hold 95% of the resamples. The statistical cutoffs are GeneNet's.
      table: overlap_curve
      x: cutoff
      y: mean
      band: [low, high]
      colour: nia
      colours: {pearson: red, pcor: purple, genenet: black}
      peak: true
      marks:
        - table: cutoff_marks
          x: cutoff
          where: {nia: genenet, label: [FDR 0.05, FDR 0.01, Bonferroni 0.05, Bonferroni 0.01]}
          label: "{label}"
      names: {mean: Overlap (−log10 p)}
      size: [7, 4.5]
      scope: sweep
