# The metabolomics preset for raw intensities, and basic for logged or standardised values.
defaults:
  - metabolomics@raw
  - basic@other
  - _self_
_target_: nia.preprocess.Auto
covariates: []  # sample columns to adjust for, such as [age,sex]
categorical: []  # covariates whose numbers are categories
batch: null  # the sample column of run days or plates
replicates: null  # the sample column that technical replicates share
max_features: null  # keep only the most variable
# null leaves these to the preset:
max_feature_missing: null
max_sample_missing: null
controls: null
negatives: null
groups: null
