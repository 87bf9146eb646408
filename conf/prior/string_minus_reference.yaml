# STRING without the reference's edges, so that the two are independent.
defaults:
  - string@network
  - _self_

_target_: nia.prior.difference
minus: ${reference}
