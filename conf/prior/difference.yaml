# One network minus another: give network.path and minus.path.
defaults:
  - /prior@network: file
  - /prior@minus: file
  - _self_

_target_: nia.prior.difference
