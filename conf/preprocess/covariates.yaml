# Only adjust for preprocess.covariates; for data that come clean.
_target_: nia.preprocess.Covariates
covariates: []  # sample columns to adjust for, such as [age,sex]
categorical: []  # covariates whose numbers are categories
batch: null  # the sample column of run days or plates
replicates: null  # the sample column that technical replicates share
max_features: null  # keep only the most variable
