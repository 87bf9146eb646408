# @package _global_
# Only clean a raw run: its corrected table, and a page on its quality.
defaults:
  - override /prior: none
  - override /report: clean

task:
  _target_: nia.analysis.Clean
