# @package _global_
# IgG glycomics of four Croatian cohorts, as in Benedetti et al. 2020 (downloaded).
defaults:
  - override /preprocess: none
  - override /prior: igg
  - override /reference: igg

dataset:
  _target_: nia.cohorts.glycomics.load_glycomics
  path: null  # a local copy of the workbook; null downloads it
  cohort: ${default:}  # part of a sheet's name; a wrong one lists them all
  sample_columns: []  # numbers that describe samples
  download:
    file: ${default:}
    url: ${default:}
    checksum: ${default:}
