# Samples from a multivariate t on 4 degrees of freedom.
defaults:
  - default
  - _self_

tail_df: 4
