# @package _global_
# TCGA gene expression across 12 cancer types, as in Benedetti et al. 2020 (downloaded).
defaults:
  - override /preprocess: none
  - override /prior: string_minus_reference
  - override /reference: corum

dataset:
  _target_: nia.cohorts.tcga.load_tcga
  path: null  # a local copy, or a table of log expression such as Xena's; null downloads it
  metadata: null  # the clinical table for such a table
  covariates: ${default:}  # those of these that it has are corrected for
  sample_columns: []  # numbers that describe samples
  download:
    file: ${default:}
    url: ${default:}
    checksum: ${default:}
