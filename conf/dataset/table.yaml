# @package _global_
# Your own table: CSV, TSV, Excel, Parquet, R or AnnData, plain or as an instrument exports it.
defaults:
  - override /prior: auto

dataset:
  _target_: nia.data.load_table
  path: ???
  layout: ${default:}  # plain, long, or an export such as msdial (docs/reference/exports.md)
  sheet: null  # of a workbook, or an object of an R workspace
  header_row: null
  samples_in: ${default:}  # rows, columns
  id_column: ${default:}  # a header, or none
  feature_column: null  # the column that names the features, where each has a row or several
  value_column: null  # of a long table
  block: null  # where each sample has several quantities, such as Area and Height
  # Name the samples, or the features, outright: by header, or as "column 5" or "row 12".
  id_row: null  # the row of sample ids, where samples are in columns
  sample_pattern: null  # a regular expression that their ids match
  first_sample: null
  last_sample: null
  first_feature: null
  last_feature: null
  metadata: null  # a sample sheet, joined by id
  metadata_sheet: null
  metadata_id: null  # its column of ids, if several could be
  annotations: null  # a table about the features, joined by name
  annotations_id: null
  sample_columns: []  # numbers that describe samples
  annotation_columns: []  # numbers that describe features
  keep_features: []  # features despite a name such as AGE
  keep_samples: []  # samples despite their name or unusual values
  subject: null  # resampling keeps the rows of a subject together
  scale: ${default:}  # raw, log, standardised
  log_base: ${default:}  # 2, e or 10, if the values are logs
  decimal: ${default:}  # point, comma
  missing: []  # further marks of a missing value
  kind: ${default:}  # compound, protein, gene, taxon
  organism: ${default:}  # any other than human turns the built-in reactions and pathways off
  atlas: null  # a file from `nia atlas`, in place of the public cohorts
  atlas_without: []  # cohorts of the atlas that share people with these samples
