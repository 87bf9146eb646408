# One network: an explorer, the scores and the cutoff, hubs, modules and the best edges.
figures:
  explorer: {kind: explorer, title: The network, table: edges, scope: run, order: 10, optional: true}
  outcomes:
    kind: line
    title: Networks compared
    table: metrics
    x: n_samples
    colour: nia
    y: [n_edges, overlap, aupr, mcc]
    scope: sweep
    order: 10
    optional: true
  scores:
    kind: histogram
    title: Scores of all pairs
    table: score_distribution
    x: score
    y: pairs
    y_scale: log
    marks: [{table: metrics, x: cutoff, label: cutoff}]
    order: 20
    optional: true
  overlap_by_edges: &overlap
    kind: line
    title: Overlap with the prior, by number of edges
    caption: The line is the mean over the resamples, and the band holds 95% of them.
    table: overlap_curve
    x: n_edges
    x_scale: log
    y: mean
    band: [low, high]
    overlay: full_data
    names: {mean: Overlap (−log10 p), full_data: All samples}
    marks:
      - &lines
        table: cutoff_marks
        x: n_edges
        where: {label: {without: &interval ["interval, strict", "interval, loose"]}}
        label: "{label}"
      - &span {table: cutoff_marks, x: n_edges, where: {label: *interval}, span: true, label: 95% of optima}
    facet: nia
    order: 30
    optional: true
  overlap_by_cutoff:
    <<: *overlap
    title: Overlap with the prior, by cutoff
    x: cutoff
    x_scale: linear
    marks: [{<<: *lines, x: cutoff}, {<<: *span, x: cutoff}]
  discoveries:
    kind: table
    title: The best edges that the prior lacks
    caption: All are in discoveries.csv.
    table: discoveries
    scope: run
    order: 40
    optional: true
  best_edges:
    kind: table
    title: The best edges
    caption: All are in edges.csv and network.graphml.
    table: edges
    scope: run
    order: 50
    optional: true
  hubs:
    kind: table
    title: Hubs
    caption: The features with most edges. All are in nodes.csv.
    table: nodes
    where: {n_edges: {min: 1}}
    sort: [-n_edges, -pagerank]
    top: 10
    show: [node, n_edges, module, pagerank, betweenness]
    names: {node: Feature}
    scope: run
    order: 60
    optional: true
  modules:
    kind: table
    title: Modules
    caption: Louvain communities, largest first, with their members from most edges to fewest.
    table: modules
    show: [module, n_features, members]
    scope: run
    order: 70
    optional: true
  network:
    kind: network
    title: Modules and hubs
    table: edges
    width: score
    nodes: nodes
    node_colour: module
    node_size: n_edges
    n_labels: 25
    scope: run
    order: 80
    optional: true
