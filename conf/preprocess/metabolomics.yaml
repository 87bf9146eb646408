# For intensities: filter, remove dilution by quotient normalisation, log, impute.
defaults:
  - basic
  - _self_

_target_: nia.preprocess.Metabolomics
controls: null  # a pattern for blanks and QC samples, in place of the usual words; '' keeps all
negatives: ${default:}  # error or missing
groups: null  # a feature annotation to normalise within
