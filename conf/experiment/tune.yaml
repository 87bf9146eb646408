# @package _global_
# Optuna tunes PCLRC's options for AUPR at 50 samples. Needs the optuna extra.
# Run: nia experiment=tune
# Quick: nia experiment=tune hydra.sweeper.n_trials=3 task.repetitions=2 nia.resamples=20 dataset=igg_simulated
defaults:
  - override /dataset: aa
  - override /task: benchmark
  - override /nia: pclrc_pearson
  - override /hydra/sweeper: optuna

objective: aupr

hydra:
  mode: MULTIRUN
  sweeper:
    direction: maximize
    n_trials: 30
    sampler:
      seed: ${seed}  # the same trials again, so a stopped search reuses its jobs
    params:
      nia.keep: tag(log, interval(0.01, 0.5))
      nia.fraction: interval(0.3, 0.95)

task:
  n_samples: 50
  repetitions: 10

report:
  title: Tuning PCLRC
  figures:
    accuracy: null  # these four compare NIAs or sample sizes
    centrality: null
    edges: null
    speed: null
    trials:
      kind: scatter
      title: AUPR of each trial
      table: metrics
      x: nia.keep
      x_scale: log
      y: aupr
      colour: nia.fraction
      scope: sweep
