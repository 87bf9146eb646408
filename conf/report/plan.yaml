# The sample size that reaches the target, and the curve that it is read from.
figures:
  finding: {kind: statement, table: plan, text: "{finding}", scope: run, order: 10, optional: true}
  required:
    kind: table
    title: Samples needed
    caption: The smallest size tried from which the mean stays at the target.
    table: plan
    top: 100
    show: [nia, measurement.noise, n_times, interval, metric, target, n_required, n_largest, mean_at_largest]
    names:
      {n_required: Samples needed, n_largest: Largest tried, mean_at_largest: Mean there}
    scope: sweep
    order: 10
    optional: true
  curve:
    kind: line
    title: Approach to the target
    table: repetitions
    x: n_samples
    x_scale: log
    y: [stability, aupr, auroc, mcc, f1, precision, recall, aupr_directed, right_way]
    colour: nia
    marks: [{table: plan, y: target, label: target}]
    order: 20
    optional: true
  expected:
    kind: line
    title: The share of known edges to expect
    table: curve
    x: n_samples
    x_scale: log
    y: recall
    marks: [{table: plan, y: target, label: target}]
    order: 20
    optional: true
  known_edges:
    kind: table
    title: The strongest known edges
    caption: All are in known_edges.csv.
    table: known_edges
    show: [source, target, seen_before, atlas_weight, n_for_80_percent]
    names: {n_for_80_percent: Samples for an 80% chance}
    scope: run
    order: 40
    optional: true
  sizes:
    kind: table
    title: Each size
    table: curve
    show: [n_samples, mean, sd, share_reaching, recall]
    top: 30
    names: {share_reaching: Share of subsets at the target}
    scope: run
    order: 30
    optional: true
