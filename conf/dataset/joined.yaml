# @package _global_
# Several tables on the same samples, such as plasma and urine, each preprocessed by itself.
defaults:
  - override /prior: auto

dataset:
  _target_: nia.data.load_joined
  paths: ???  # [plasma.csv,urine.csv]
  options: {}  # those of dataset=table, by file: +dataset.options.urine.scale=log
  metadata: null  # a sample sheet, joined by id
  sample_columns: []  # numbers that describe samples
  subject: null  # resampling keeps the rows of a subject together
  organism: ${default:}  # any other than human turns the built-in reactions and pathways off
  atlas: null  # a file from `nia atlas`, in place of the public cohorts
  atlas_without: []  # cohorts of the atlas that share people with these samples
