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
  covariates:  # those of these that it has are corrected for
    [cancer_type, sample_type, age_at_initial_pathologic_diagnosis, gender]
  download:
    file: tcga_expression.RData
    url: https://ndownloader.figshare.com/files/23821088
    checksum: md5:74e8e75766761a63af7165caec22152d
