# A raw run: drift and noise, with pools and blanks.
defaults:
  - default
  - _self_

drift: 0.3
noise: 0.1
pools: 13
blanks: 3
