# @package _global_
# Hydra's settings. They stand apart, since an override in config.yaml would beat an experiment's.
defaults:
  - override /hydra/launcher: local
  - override /hydra/job_logging: warnings
  - override /hydra/hydra_logging: warnings

hydra:
  job:
    name: nia
  run:
    dir: ""  # a new folder under outputs/
  sweep:
    dir: ""
