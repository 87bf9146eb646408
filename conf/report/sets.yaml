# Pathways, connected sets, and edges between joined tables. Part of infer and compare.
figures:
  pathway_changes:
    kind: table
    title: Pathways and classes that change
    caption: >-
      Those at q ≤ 0.05. Higher and lower are for the first side of the comparison, or as a number rises.
      The last q asks whether one changes more than the other features do. Both allow for its
      members' correlation. The members that changed are in pathway_changes.csv.
    table: pathway_changes
    where: {q: {max: 0.05}}
    sort: [q_beyond_others, p]
    show: [trait_name, comparison, term, table, n_features, n_higher, n_lower, effect, q, q_beyond_others]
    names: {n_higher: Higher, n_lower: Lower, q_beyond_others: q against the others}
    scope: run
    order: 8
    optional: true
  connected_sets:
    kind: table
    title: Connected sets that carry a change
    caption: >-
      Neighbours in the network whose signed mean goes with the change more closely than any one of
      them. They were chosen for that, so r will be lower in new samples.
    table: connected_sets
    top: 10
    show: [trait_name, comparison, higher, lower, r, r_of_best_member]
    scope: run
    order: 8
    optional: true
  cross_network:
    kind: network
    title: Edges between the tables
    caption: The 150 strongest at most. All are in cross_edges.csv.
    table: cross_edges
    top: 150
    nodes: nodes
    node_colour: source
    n_labels: 60
    names: {source: Table}
    scope: run
    order: 9
    optional: true
  cross_edges:
    kind: table
    title: The strongest edges between the tables
    table: cross_edges
    show: [source, source_table, target, target_table, weight, q, explanation, detail]
    scope: run
    order: 9
    optional: true
