# Maximum relevance, minimum redundancy over mutual information.
defaults:
  - mi@base
  - _self_

_target_: nia.infer.MRNET
