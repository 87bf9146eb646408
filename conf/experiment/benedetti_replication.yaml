# @package _global_
# The four IgG glycomics cohorts of Benedetti et al., pooled and scored against the pathway.
# Run: nia experiment=benedetti_replication
# Quick: nia experiment=benedetti_replication dataset=sarcopenia simulator.n_samples=60
defaults:
  - override /dataset: glycomics_cohorts
  - override /task: replicate

report:
  title: IgG glycosylation in four cohorts
