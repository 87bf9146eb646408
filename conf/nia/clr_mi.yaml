# Each pair's mutual information against the background of its two features (CLR).
defaults:
  - mi@base
  - _self_

_target_: nia.infer.CLR
