# For counts: drop genes that are mostly zero, normalise for depth, log2(x + 1).
defaults:
  - basic
  - _self_

_target_: nia.preprocess.Transcriptomics
