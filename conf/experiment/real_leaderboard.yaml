# @package _global_
# NIAs on a folder of real cohorts, each with its own reference.
# Run: nia experiment=real_leaderboard dataset.paths=[FOLDER]
# Quick: nia experiment=real_leaderboard dataset=sarcopenia simulator.n_samples=30 nia=direct,informed
defaults:
  - override /dataset: cohorts
  - override /task: leaderboard

objective: aupr

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: informed,direct,consensus,genenet,clr_pearson,pearson

report:
  title: Leaderboard on real cohorts
