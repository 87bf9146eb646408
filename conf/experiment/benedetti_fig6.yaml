# @package _global_
# Benedetti Figure 6: optimised against FDR networks for Reactome pathways, on STRING and on CORUM.
# Run: nia experiment=benedetti_fig6
# Quick: nia experiment=benedetti_fig6 dataset=igg_simulated task.annotation=subclass task.min_size=20 cutoff.bootstraps=5
defaults:
  - override /dataset: tcga
  - override /nia: genenet
  - override /task: pathways

cutoff:  # as in the paper: 100 scores from 0 to 1, and the two-sided test
  axis: score
  points: 100
  max_score: 1.0
  two_sided: true
  bootstraps: 100

report:
  figures:
    on_prior: {title: "Figure 6a: overlap with the prior"}
    on_reference: {title: "Figure 6b: overlap with the reference"}
