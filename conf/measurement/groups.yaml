# Two groups that differ in their levels.
defaults:
  - default
  - _self_

groups: 2
