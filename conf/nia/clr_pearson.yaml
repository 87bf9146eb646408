# Each pair's Pearson correlation against the background of its two features (CLR).
defaults:
  - pearson@base
  - _self_

_target_: nia.infer.CLR
