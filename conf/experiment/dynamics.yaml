# @package _global_
# For 200 measurements of the arachidonic acid model: 200 people once, or 20 people ten times?
# Run: nia experiment=dynamics
# Quick: nia experiment=dynamics dataset=random dataset.n_species=8 task.times=1,10 task.repetitions=2 task.n_samples=40 simulator.n_subjects=45
defaults:
  - override /dataset: aa
  - override /simulator: series
  - override /task: benchmark

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: direct,lagged
      task.times: 1,2,5,10,20

simulator:
  n_subjects: 400
  times: 20

measurement:
  noise: 0.05

task:
  n_samples: 200
  repetitions: 20

report:
  title: More people, or more times?
  figures:
    accuracy: null  # these compare sample sizes, and here there is one
    direction: null
    centrality: null
    edges: null
    speed: null
    ranking: null
    leaderboard: null
    pagerank_error: null
    winner:
      table: metrics
      where: {metric: null, rank: null, n_samples: null}
      sort: -aupr
      across: [nia, task.times]
      text: >-
        The pairs are found best from {n_subjects:.0f} x {task.times} (people x times), by
        {nia}: AUPR {aupr:.2f}.
    directions:
      kind: statement
      table: metrics
      sort: -aupr_directed
      across: [nia, task.times]
      text: >-
        The arrows are found best from {n_subjects:.0f} x {task.times} (people x times), by
        {nia}: directed AUPR {aupr_directed:.2f}, with {right_way:.0%} of the steps the right way round.
      scope: sweep
      order: 11
    designs:
      kind: line
      title: Accuracy for the same number of measurements
      caption: A NIA without directions scores each pair both ways.
      table: repetitions
      x: task.times
      x_scale: log
      y: [aupr, aupr_directed, right_way]
      colour: nia
      names: {task.times: Samples from each person}
      scope: sweep
      order: 20
