# Error rates and recall, over many tables.
figures:
  worst:
    kind: statement
    table: metrics
    sort: -true_fdr
    across: [measurement, dataset.shape, dataset.n_features]
    text: >-
      This is the worst case for {nia}: {true_fdr:.1%} of the edges were false (standard error
      {true_fdr_se:.1%}, over {tables} tables), and {recall:.0%} of the true ones were found.
    names: &names {default: no trouble}
    scope: sweep
    order: 5
    optional: true
  errors:
    kind: interval
    title: Error rates and recall
    caption: The line is at 5%, the rate that cutoff=fdr promises by default.
    table: tables
    x: measurement
    y: [true_fdr, noise_with_edges, recall]
    y_range: [-0.03, 1.03]
    names: *names
    colour: nia
    spread: ci
    marks: [{y: 0.05, panel: true_fdr}, {y: 0.05, panel: noise_with_edges}]
    scope: sweep
    order: 10
    optional: true
