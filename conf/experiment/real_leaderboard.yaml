# @package _global_
# Our NIAs and their peers on real cohorts, by held-out samples, the atlas and known reactions.
# Run: nia experiment=real_leaderboard dataset.paths=[FOLDER]
# Quick: nia experiment=real_leaderboard dataset=sarcopenia nia=direct,pearson simulator.n_samples=50
defaults:
  - override /dataset: cohorts
  - override /task: leaderboard

objective: held_out_aupr

task:
  splits: 2
  atlas_edges: true

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: direct,atlas,informed,consensus,genenet,glasso,clr_pearson,pearson,r_genenet,r_wgcna,r_huge,gglasso,ledoit_wolf

report:
  title: Leaderboard on real cohorts
