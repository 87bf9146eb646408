# @package _global_
# Your own table: CSV, TSV, Excel, Parquet or R, plain or in one of the field's layouts.
defaults:
  - override /prior: auto

dataset:
  _target_: nia.data.load_table
  path: ???
  layout: ${default:}  # plain, metaboanalyst, metabolon, metabolights, mwtab, mzmine, xena
  sheet: null  # of a workbook, or an object of an R workspace
  header_row: null
  samples_in: ${default:}  # rows, columns
  id_column: ${default:}  # a header, or none
  metadata: null  # a sample sheet, joined by id
  metadata_sheet: null
  annotations: null  # a table about the features, joined by name
  sample_columns: []  # numbers that describe samples
  annotation_columns: []  # numbers that describe features
  keep_features: []  # features despite a name such as AGE
  subject: null  # resampling keeps the rows of a subject together
  scale: ${default:}  # raw, log, standardised
  decimal: ${default:}  # point, comma
  missing: []  # further marks of a missing value
