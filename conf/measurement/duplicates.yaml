# A quarter of the samples are measured again under new ids.
defaults:
  - default
  - _self_

duplicates: 0.25
noise: 0.1
