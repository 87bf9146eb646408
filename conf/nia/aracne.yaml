# Mutual information without the weakest pair of each triplet (ARACNE).
defaults:
  - mi@base
  - _self_

_target_: nia.infer.aracne.ARACNE
tolerance: ${default:}  # a pair stays unless it is weaker than both others by more than this
