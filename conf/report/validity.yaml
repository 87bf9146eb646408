# Error rates and recall, over many tables.
figures:
  errors:
    kind: interval
    title: Error rates and recall
    caption: The line is at 5%, the rate that cutoff=fdr promises by default.
    table: tables
    x: measurement
    y: [true_fdr, noise_with_edges, recall]
    y_range: [0, 1]
    colour: nia
    spread: ci
    marks: [{y: 0.05, panel: true_fdr}, {y: 0.05, panel: noise_with_edges}]
    scope: sweep
    order: 10
    optional: true
