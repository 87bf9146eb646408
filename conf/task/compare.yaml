# @package _global_
# Two or more groups: do their networks differ, where, and which reaction changed?
defaults:
  - override /cutoff: auto
  - override /report: compare

task:
  _target_: nia.analysis.Compare
  group: null  # a sample column; null takes a simulation's conditions
  levels: []  # the groups to compare, baseline first; all by default
  within: null  # a column of pairs or batches, inside which labels are permuted
  permutations: null  # null is 1,000, or up to 200 for a NIA with a draft or over 500 features
  bootstraps: ${default:}  # resamples for the differentiation of Archinuk et al., such as 100
  draft: ${default:}  # permute and bootstrap a cheaper version of genie3, pclrc and glasso
  directed: ${default:}  # true if the prior's edges run from substrate to product
