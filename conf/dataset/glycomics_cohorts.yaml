# @package _global_
# All four IgG glycomics cohorts of Benedetti et al., for task=replicate (downloaded).
defaults:
  - override /preprocess: none
  - override /prior: igg
  - override /reference: igg

dataset:
  _target_: nia.cohorts.glycomics_cohorts.load_glycomics_cohorts
  path: null  # a local copy of the workbook; null downloads it
  cohorts: []  # parts of the sheets' names; by default every sheet of residuals
  download:
    file: ${default:}
    url: ${default:}
    checksum: ${default:}
