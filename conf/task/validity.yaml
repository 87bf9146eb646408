# @package _global_
# How often the analysis finds edges that are not there, over many tables and their shuffles.
defaults:
  - override /cutoff: own
  - override /report: validity

task:
  _target_: nia.analysis.Validity
  tables: ${default:}
