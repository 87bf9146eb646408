# @package _global_
# A network for each gene set, its cutoff chosen on the prior and checked on the reference.
defaults:
  - override /cutoff: prior
  - override /report: pathways

task:
  _target_: runner.tasks.pathways.Pathways
  path: null  # a GMT file; null downloads the Reactome pathways of Benedetti et al. 2020
  annotation: null  # or a feature annotation whose values are the sets
  names: []  # only these sets, whatever their size
  min_size: 50
  max_size: 1000
  min_measured: 0.5  # share of a set's members
  level: 0.01  # a set is significant at this over the number of sets
  fdr: 0.05  # of the statistical network to compare with
  download:
    file: tcga_pathways.RData
    url: https://ndownloader.figshare.com/files/23821085
    checksum: md5:e6e631d53b24152e91c8d1c92ac1c52c
