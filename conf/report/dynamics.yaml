# A time course: what comes first, the networks within and between subjects, and the shared course.
defaults:
  - clean
  - _self_

figures:
  lagged:
    kind: explorer
    title: What comes first
    caption: An arrow says that one feature now predicts another next. It need not be its cause.
    table: lagged_edges
    node_group: ""
    scope: run
    order: 10
    optional: true
  lagged_edges:
    kind: table
    title: Lags
    caption: >-
      The weight is the target's change, in its standard deviations, for one standard deviation of
      the source. A lag is a prediction, not a cause.
    table: lagged_edges
    show: &lags [source, target, weight, q, in_reference, explanation, detail, enzyme]
    names: &ends {source: Now, target: Next}
    scope: run
    order: 11
    optional: true
  doubtful_lags:
    kind: table
    title: Lags that noise could give
    caption: >-
      These predict too, but no better than measurement noise or a path through a third feature
      would. Their q is before that allowance.
    table: doubtful_lags
    show: *lags
    names: *ends
    scope: run
    order: 12
    optional: true
  module_courses:
    kind: line
    title: The course that subjects share
    caption: >-
      The mean change of each module's members since the baseline (log2 for raw values), with its
      95% confidence interval. Members that move against the rest count reversed.
    table: module_courses
    where: {module_rank: {max: 12}}
    x: time
    y: change
    band: [low, high]
    colour: group
    facet: module_name
    free: true
    marks: [{y: 0}]
    scope: run
    order: 20
    optional: true
  feature_courses:
    kind: table
    title: The clearest changes since the baseline
    table: feature_courses
    where: {q: {max: 0.05}}
    sort: p
    show: [node, group, visit, change, low, high, q, difference, difference_q]
    names: {node: Feature, visit: Time, low: 95% from, high: to, difference: Against the first group}
    scope: run
    order: 21
    optional: true
  explorer:
    kind: explorer
    title: What moves together within a subject
    caption: Beyond the shared course, and beyond what the previous sample predicts.
    table: edges
    scope: run
    order: 30
    optional: true
  modules:
    kind: table
    title: Modules
    table: modules
    show: [module, label, q, n_features, stability, hubs]
    names: {q: q of the label}
    scope: run
    order: 31
    optional: true
  edges:
    kind: table
    title: Edges within subjects
    table: edges
    show: &edges [source, target, weight, q, in_reference, seen_before, explanation, detail, enzyme]
    scope: run
    order: 32
    optional: true
  between_edges:
    kind: table
    title: What goes together between subjects
    table: between_edges
    show: *edges
    scope: run
    order: 40
    optional: true
  opposed_pairs:
    kind: table
    title: Pairs whose two levels are opposed
    table: opposed_pairs
    show: [source, target, r_within, r_between, q]
    names: {r_within: Correlation within, r_between: Correlation between}
    scope: run
    order: 41
    optional: true
