# As metabolomics, but each IgG subclass is normalised on its own.
defaults:
  - metabolomics
  - _self_

_target_: nia.preprocess.Glycomics
