# Four visits of each subject.
defaults:
  - default
  - _self_

visits: 4
