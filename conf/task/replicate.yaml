# @package _global_
# Several cohorts: a pooled network with q-values, and the cohorts in which each edge holds.
defaults:
  - override /cutoff: fdr
  - override /report: replicate

task:
  _target_: nia.analysis.Replicate
  group: null  # a sample column that splits one table into cohorts
  min_cohorts: ${default:}  # that must have measured a pair
