# The same for launchers and sweepers as for jobs.
defaults:
  - /hydra/job_logging/warnings@_here_
