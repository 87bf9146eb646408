# Accuracy on each of several cohorts, and where each NIA stands over them.
figures:
  best:
    kind: statement
    table: standings
    where: {rank: 1}
    each: judge
    text: >-
      {nia} ranks first, with a mean rank of {mean_rank:.1f} over {n_cohorts} cohorts.
    scope: sweep
    order: 5
    optional: true
  leaderboard:
    kind: table
    title: Leaderboard
    caption: >-
      The mean score over the cohorts and, in brackets, the mean rank. A star marks those whose paired 95%
      interval reaches the best. Scores are AUPRs, but for the likelihood, which is in nats a value.
    table: leaderboard
    top: 50
    scope: sweep
    order: 6
    optional: true
  ranks:
    kind: interval
    title: Mean ranks behind the best
    caption: With the paired 95% confidence interval over the cohorts.
    table: standings
    x: nia
    y: difference
    band: [low, high]
    facet: judge
    marks: [{y: 0}]
    scope: sweep
    order: 10
    optional: true
  speed:
    kind: scatter
    title: Accuracy against time
    caption: A program's time includes its start and its files. Jobs that run together slow each other.
    table: standings
    x: median_seconds
    x_scale: log
    y: mean_score
    facet: judge
    free: true
    label: nia
    n_labels: 30
    scope: sweep
    order: 11
    optional: true
  cohorts:
    kind: table
    title: Each cohort
    table: cohorts
    top: 20
    order: 20
    optional: true
