# Drop what is empty, constant or mostly missing, and impute the rest. Transforms nothing.
_target_: nia.preprocess.Pipeline
covariates: []  # sample columns to adjust for, such as [age,sex]
categorical: []  # covariates whose numbers are categories
batch: null  # the sample column of run days or plates
replicates: null  # the sample column that technical replicates share
max_features: null  # keep only the most variable
max_feature_missing: 0.5
max_sample_missing: 0.5
steps:
  - _target_: nia.preprocess.drop_sparse_features
  - _target_: nia.preprocess.drop_sparse_samples
  - _target_: nia.preprocess.drop_constant
  - _target_: nia.preprocess.scale_batches
  - _target_: nia.preprocess.average_replicates
  - _target_: nia.preprocess.most_variable
  - _target_: nia.preprocess.impute_knn
  - _target_: nia.preprocess.residuals
  - _target_: nia.preprocess.drop_constant
