# @package _global_
# Only a list of compounds, for task=plan without a pilot.
defaults:
  - override /preprocess: none

dataset:
  _target_: nia.data.compounds.load_compounds
  names: []
  path: null  # a name in each line, a table with a column `name`, or a table of measurements
  atlas: null  # a file from `nia atlas`, in place of the public cohorts
  atlas_without: []  # cohorts of the atlas to leave out
