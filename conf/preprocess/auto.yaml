# The metabolomics preset for raw intensities, and basic for logged or standardised values.
defaults:
  - metabolomics
  - _self_

_target_: nia.preprocess.Auto
