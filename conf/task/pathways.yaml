# @package _global_
# A network for each gene set, its cutoff chosen on the prior and checked on the reference.
defaults:
  - override /cutoff: prior
  - override /report: pathways

task:
  _target_: nia.analysis.Pathways
  path: null  # a GMT file; null downloads the Reactome pathways of Benedetti et al. 2020
  annotation: null  # or a feature annotation whose values are the sets
  names: []  # only these sets, whatever their size
  min_size: ${default:}
  max_size: ${default:}
  min_measured: ${default:}  # share of a set's members
  level: ${default:}  # a set is significant at this over the number of sets
  fdr: ${default:}  # of the statistical network to compare with
  download:
    file: ${default:}
    url: ${default:}
    checksum: ${default:}
