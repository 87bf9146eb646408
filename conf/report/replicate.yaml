# A pooled network, and how far the cohorts agree on it.
figures:
  replicated:
    kind: statement
    table: metrics
    text: >-
      {n_cohorts:.0f} cohorts give {n_edges:.0f} pooled edges, of which {n_replicated:.0f} stand
      without their best cohort.
    scope: run
    order: 5
    optional: true
  explorer: {kind: explorer, title: The pooled network, table: edges, scope: run, order: 10, optional: true}
  cohorts:
    kind: table
    title: The cohorts
    caption: A pooled edge holds in a cohort that has it with the same sign, at p ≤ 0.05.
    table: cohorts
    top: 100
    order: 20
    optional: true
  holding:
    kind: network
    title: In how many cohorts each edge holds
    caption: The 150 best edges.
    table: edges
    top: 150
    colour: n_holding
    names: {n_holding: Cohorts}
    scope: run
    order: 30
    optional: true
  best_edges:
    kind: table
    title: The best edges
    caption: Their values in each cohort are in edges.csv.
    table: edges
    show: [source, target, z, q, q_replicated, n_cohorts, holds_in, i_squared]
    top: 20
    scope: run
    order: 40
    optional: true
