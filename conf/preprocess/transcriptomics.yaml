# For counts: drop genes that are mostly zero, normalise for depth, log2(x + 1).
_target_: nia.preprocess.Pipeline
covariates: []  # sample columns to adjust for, such as [age,sex]
categorical: []  # covariates whose numbers are categories
batch: null  # the sample column of run days or plates
replicates: null  # the sample column that technical replicates share
max_features: null  # keep only the most variable
max_feature_missing: 0.2
max_sample_missing: 0.1
steps:
  - _target_: nia.preprocess.drop_undetected
  - _target_: nia.preprocess.drop_sparse_features
  - _target_: nia.preprocess.drop_sparse_samples
  - _target_: nia.preprocess.drop_constant
  - _target_: nia.preprocess.quotient_normalise
    raw_only: true
  - _target_: nia.preprocess.log
    offset: 1
  - _target_: nia.preprocess.scale_batches
  - _target_: nia.preprocess.average_replicates
  - _target_: nia.preprocess.most_variable
  - _target_: nia.preprocess.impute_knn
  - _target_: nia.preprocess.residuals
  - _target_: nia.preprocess.drop_constant
