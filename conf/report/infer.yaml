# One network: its modules and their traits, an explorer, the best edges, and views of the samples.
defaults:
  - samples
  - sets
  - clean
  - _self_

figures:
  network:
    kind: network
    title: Modules and hubs
    caption: Each tile is a module, with its hubs named. Edges between modules are faint.
    table: edges
    width: score
    nodes: nodes
    node_group: module
    node_colour: module
    node_size: n_edges
    n_labels: 100
    scope: run
    order: 10
    optional: true
  module_traits:
    kind: heatmap
    title: Modules and traits
    caption: >-
      The change in a module's score, in standard deviations, for a category against its baseline or
      for one standard deviation of a number. Red is higher. Beyond 30 modules, those with the
      smallest q are shown.
    table: module_traits
    where: {module_rank: {max: 30}}
    sort: [module, trait_name]
    x: trait_name
    y: module_name
    colour: effect
    colour_limit: 1
    stars: q
    scope: run
    order: 11
    optional: true
  changed_modules: &changed
    kind: table
    title: Modules that change with a trait
    caption: >-
      Those at q ≤ 0.05, the clearest first. Higher and lower are for a category against its baseline,
      or as a number rises. Effects are in standard deviations.
    table: module_traits
    where: {q: {max: 0.05}}
    sort: p
    top: 10
    show: [module, label, trait_name, direction, effect, q]
    scope: run
    order: 11
    optional: true
  feature_traits:
    kind: volcano
    title: Features and traits
    caption: Effects are in standard deviations. All are in feature_traits.csv.
    table: feature_traits
    x: effect
    y: p
    label: node
    n_labels: 8
    facet: trait_name
    max_panels: 6
    free: true
    scope: run
    order: 12
    optional: true
  changed_features:
    <<: *changed
    title: Features that change with a trait
    table: feature_traits
    top: 15
    show: [node, trait_name, direction, effect, q, detection_q, module]
    names: {node: Feature, detection_q: q of detection}
    order: 12
  modules:
    kind: table
    title: Modules
    caption: Connected features that rise and fall together, largest first.
    table: modules
    show: [module, label, q, n_features, stability, members]
    names: {q: q of the label}
    scope: run
    order: 13
    optional: true
  explorer: {kind: explorer, title: Explore the network, table: edges, scope: run, order: 14, optional: true}
  agreed:
    kind: statement
    table: agreement_summary
    text: >-
      Of the {n_edges} edges in any of the {n_networks} networks, {n_in_all} are in all of them and
      {n_in_one} in one only.
    scope: sweep
    order: 5
    optional: true
  agreement:
    kind: heatmap
    title: Agreement between the networks
    caption: Shared edges as a share of the edges in either network. The counts are in agreement.csv.
    table: agreement
    x: first
    y: second
    colour: jaccard
    names: {jaccard: Jaccard index}
    scope: sweep
    order: 6
    optional: true
  robust_edges:
    kind: table
    title: The most robust edges
    caption: Those in most networks, then by mean rank.
    table: robust_edges
    show: [source, target, n_networks, mean_rank, found_by]
    names: {n_networks: Networks}
    scope: sweep
    order: 7
    optional: true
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
    caption: >-
      No edge scores less than the cutoff. Where edges are chosen by their p-values, a pair above
      it may still fail its test.
    table: score_distribution
    x: score
    y: pairs
    y_scale: log
    marks: [{table: metrics, x: cutoff, label: cutoff}]
    order: 70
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
    table: discoveries
    scope: run
    order: 40
    optional: true
  best_edges:
    kind: table
    title: The best edges
    caption: Further columns are in edges.csv and network.graphml.
    table: edges
    show: [source, target, directed, score, weight, q, stability, in_prior, in_reference, caution, seen_before, explanation, detail, enzyme]
    scope: run
    order: 50
    optional: true
  new_edges:
    kind: table
    title: Strong edges that other cohorts lack
    caption: Three or more have measured both ends, and none has the edge.
    table: new_edges
    show: [source, target, weight, q, seen_before, caution, explanation]
    scope: run
    order: 15
    optional: true
  missing_edges:
    kind: table
    title: Usual edges that this table lacks
    caption: Their correlation here lies three standard errors below their usual weight.
    table: missing_edges
    show: [source, target, r, atlas_weight, seen_before, atlas_materials]
    names: {r: Correlation here, atlas_weight: Usual weight, atlas_materials: By material}
    scope: run
    order: 16
    optional: true
  hubs:
    kind: table
    title: Hubs
    caption: The features with most edges first. More is in nodes.csv.
    table: nodes
    where: {n_edges: {min: 1}}
    sort: [-n_edges, -pagerank]
    top: 10
    show: [node, n_edges, module, module_label, pagerank, betweenness]
    names: {node: Feature}
    scope: run
    order: 60
    optional: true
  unknowns:
    kind: table
    title: Unidentified features
    caption: What their neighbours suggest, most confident first.
    table: unknowns
    sort: -confidence
    top: 10
    names: {node: Feature}
    scope: run
    order: 61
    optional: true
