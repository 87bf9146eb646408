# Logs and ranks, without dilution or gaps, allowing for the subjects, batches and groups it finds.
defaults:
  - metabolomics
  - _self_

_target_: nia.preprocess.Auto
ignore: []  # sample columns not to use as subjects, replicates, batches or groups; id for the ids
merge: ${default:}  # identical columns, and a compound's isotopes and adducts
