# Accuracy against sample size and time, a paired ranking of the NIAs, and where networks err.
rank_by: [aupr, auroc, mcc, f1, pagerank_mae, held_out_likelihood]
figures:
  winner:
    kind: statement
    table: ranking
    where: {metric: aupr, rank: 1, n_samples: highest}
    text: "With {n_samples} samples, {nia} has the highest mean AUPR, {mean:.2f}."
    scope: sweep
    order: 10
    optional: true
  accuracy:
    kind: line
    title: Accuracy
    caption: >-
      All but AUPR and AUROC depend on the cutoff. best_f1 and best_mcc look at the truth, so with
      them these are a ceiling.
    table: repetitions
    x: n_samples
    x_scale: log
    y: [aupr, auroc, mcc, f1, fdr, fnr]
    colour: nia
    marks:
      - {y: aupr_chance, panel: aupr, label: chance}
      - {y: 0.5, panel: auroc, label: chance}
      - {y: 0, panel: mcc, label: chance}
    scope: sweep
    order: 20
    optional: true
  direction:
    kind: line
    title: Direction
    caption: Of the NIAs that tell which way an edge runs.
    table: repetitions
    where: {right_way: {without: 0.5}}
    x: n_samples
    x_scale: log
    y: [aupr_directed, right_way]
    colour: nia
    marks:
      - {y: aupr_directed_chance, panel: aupr_directed, label: chance}
      - {y: 0.5, panel: right_way, label: chance}
    scope: sweep
    order: 25
    optional: true
  likelihood:
    kind: line
    title: Held-out likelihood
    caption: The gain over no edges, in nats a value, of a model on as many edges as there are features.
    table: repetitions
    x: n_samples
    x_scale: log
    y: held_out_likelihood
    colour: nia
    scope: sweep
    order: 25
    optional: true
  ranking:
    kind: interval
    title: Ranking
    caption: >-
      Difference from the best NIA on the same subsets, with its paired 95% confidence interval.
      It allows for the luck of the one pool of samples, so a larger pool narrows it. Clearly worse
      means a Holm-adjusted p of 0.05 or less.
    table: ranking
    where: {metric: aupr}
    x: nia
    y: difference
    band: [low, high]
    colour: tied
    colours: {"true": blue, "false": grey}
    names: {difference: AUPR minus the best, tied: Clearly worse, "true": "no", "false": "yes"}
    marks: [{y: 0}]
    scope: sweep
    order: 30
    optional: true
  leaderboard:
    kind: table
    title: Ranking at the largest sample size
    caption: All sample sizes and metrics are in ranking.csv.
    table: ranking
    where: {metric: aupr, n_samples: highest}
    show: [rank, nia, mean, sd, difference, low, high, p_value]
    names: {mean: AUPR, difference: Minus the best, low: 95% from, high: to, p_value: Adjusted p}
    scope: sweep
    order: 40
    optional: true
  speed:
    kind: scatter
    title: Accuracy against time
    caption: Means for one network at the largest sample size; jobs that run together slow each other.
    table: metrics
    where: {n_samples: highest}
    x: inference_seconds
    x_scale: log
    y: aupr
    colour: nia
    label: nia
    n_labels: 30
    scope: sweep
    order: 50
    optional: true
  centrality:
    kind: line
    title: Centrality errors
    caption: Mean absolute difference from the reference network over the features (0 is a match).
    table: repetitions
    x: n_samples
    x_scale: log
    y: [degree_mae, betweenness_mae, closeness_mae, harmonic_mae, pagerank_mae]
    y_range: [0, null]
    colour: nia
    scope: sweep
    order: 60
    optional: true
  edges:
    kind: line
    title: The edges found
    table: repetitions
    x: n_samples
    x_scale: log
    y: [early_precision, n_edges, overlap]
    y_range: [0, null]
    colour: nia
    marks: [{y: aupr_chance, panel: early_precision, label: chance}]
    scope: sweep
    order: 60
    optional: true
  repetitions:
    kind: histogram
    title: AUPR over the repetitions
    table: repetitions
    x: aupr
    bins: 20
    marks: [{x: aupr_chance, label: chance}]
    names: {count: Repetitions}
    scope: run
    order: 60
    optional: true
  pagerank_error:
    kind: network
    title: Where the network is wrong
    caption: >-
      The reference network, each feature coloured by its mean PageRank error: red is
      underestimated and blue overestimated.
    table: reference_edges
    where: {n_samples: highest}
    nodes: node_errors
    node_colour: pagerank_error
    n_labels: 4
    max_panels: 20
    order: 70
    optional: true
