# @package _global_
# Several cohorts of like features, for task=replicate or task=leaderboard.
defaults:
  - override /prior: auto

dataset:
  _target_: nia.data.load_cohorts
  paths: ???  # [a.csv,b.csv], or folders (docs/guides/replication.md)
  options: {}  # those of dataset=table, by cohort: +dataset.options.b.scale=log
  metadata: null  # one sample sheet for all, joined by id
  annotations: null  # one table about the features for all, joined by name
  sample_columns: []  # numbers that describe samples
  subject: null  # the column that says which rows come from one subject
  scale: ${default:}  # raw, log, standardised
  organism: ${default:}  # any other than human turns the built-in reactions and pathways off
  atlas: null  # a file from `nia atlas`, in place of the public cohorts
  atlas_without: []  # cohorts of the atlas that share people with these samples
