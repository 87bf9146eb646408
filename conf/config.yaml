# Later entries win: a NIA, dataset or task may choose for the groups above it, an experiment for all.
# ${default:} is the value that a _target_ declares; `nia ... --cfg job` shows them all.
defaults:
  - schema
  - _self_
  - hydra/nia
  - simulator: none
  - measurement: default
  - preprocess: auto
  - cutoff: fdr
  - nia: direct
  - prior: none
  - reference: none
  - metrics: all
  - report: infer
  - dataset: aa
  - task: infer
  - experiment: null

seed: 0
fresh: false  # true runs a sweep anew instead of reusing finished jobs
objective: null  # the metric that ranks a sweep's jobs and that a sweeper tunes, or a list of them

tracking:
  uri: outputs/mlflow.db  # a SQLite file, any MLflow tracking URI, or null for no tracking
  experiment: nia
  tags: {}  # tracking.tags.project=liver
