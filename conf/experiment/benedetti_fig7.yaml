# @package _global_
# Benedetti Figure 7: one pathway's overlap curve, its two networks, the prior and the reference.
# Run: nia experiment=benedetti_fig7
# Quick: nia experiment=benedetti_fig7 dataset=igg_simulated task.annotation=subclass task.names=[IgG1] cutoff.bootstraps=5
defaults:
  - override /dataset: tcga
  - override /nia: genenet
  - override /task: pathways

task:
  names: [Axon guidance]
cutoff:  # as in the paper: 100 scores from 0 to 1, and the two-sided test
  axis: score
  points: 100
  max_score: 1.0
  two_sided: true
  bootstraps: 100

report:
  figures:
    figure_7a:
      kind: line
      title: Overlap with the prior
      caption: The band holds 95% of the resamples.
      table: overlap_curve
      each: pathway
      x: cutoff
      y: mean
      band: [low, high]
      overlay: full_data
      marks: [{table: cutoff_marks, x: cutoff, label: "{label}"}]
      names: {mean: Overlap (−log10 p), full_data: All samples}
      size: [7, 4.5]
    network: {title: Networks, where: {network: [optimised, FDR 0.05, prior, reference]}, facet: network, columns: 2, max_edges: 25000}
    on_prior: null
    on_reference: null
