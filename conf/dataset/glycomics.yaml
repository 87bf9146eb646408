# @package _global_
# IgG glycomics of four Croatian cohorts, as in Benedetti et al. 2020 (downloaded).
defaults:
  - override /preprocess: none
  - override /prior: igg
  - override /reference: igg

dataset:
  _target_: nia.cohorts.glycomics.load_glycomics
  path: null  # a local copy of the workbook; null downloads it
  cohort: Korcula2013  # part of a sheet's name; a wrong one lists them all
  download:
    file: glycomics.xls
    url: https://ndownloader.figshare.com/files/9160348
    checksum: md5:32840138512bc5a257212677ec3dc3c8
