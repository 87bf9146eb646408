# Groups compared: whether their networks differ, where, and which reaction changed.
defaults:
  - samples
  - sets
  - clean
  - _self_

figures:
  volcano:
    kind: volcano
    title: Which features are higher or lower
    caption: All are in nodes.csv.
    table: nodes
    x: log2_fold_change
    x_otherwise: level_effect  # for z-scores, and logs of an unknown base
    y: level_p
    q: level_q
    label: node
    n_labels: 16
    max_panels: 6
    scope: run
    order: 5
    optional: true
  changed_features:
    kind: table
    title: The features that differ
    caption: >-
      Those at q ≤ 0.05, the clearest first. Higher and lower are for the first group of the comparison
      against the second. Shifts are in standard deviations.
    table: feature_levels
    where: {q: {max: 0.05}}
    show: [node, comparison, direction, log2_fold_change, log_fold_change, effect, q, detection_q, module]
    names: {node: Feature, effect: Shift, detection_q: q of detection}
    scope: run
    order: 5
    optional: true
  modules:
    kind: network
    title: Where in the network they are
    caption: >-
      The edges of the groups' networks, with a tile for each module. Colours are for each
      feature's clearest change against the baseline, at q ≤ 0.05, and the clearest are named.
    table: edges
    nodes: {table: nodes, sort: level_p}
    node_group: module
    node_colour: higher_in
    colours: {neither: grey}
    n_labels: 100
    scope: run
    order: 6
    optional: true
  module_levels:
    kind: table
    title: Which modules are higher or lower
    caption: >-
      The shift in each module's score, in standard deviations, for the first group of the comparison
      against the second. A direction is given at q ≤ 0.05.
    table: module_levels
    show: [module, label, comparison, direction, effect, q, n_features, stability]
    names: {effect: Shift}
    scope: run
    order: 7
    optional: true
  module_changes:
    kind: table
    title: Which modules changed their wiring
    caption: Wiring is the associations inside a module, tested over all groups at once.
    table: module_changes
    show: [module, label, q, n_features, stability, members]
    top: 10
    scope: run
    order: 7
    optional: true
  p_values:
    kind: interval
    title: Do the networks differ?
    table: metrics
    x: nia
    y: [p_value, n_changed_edges]
    marks: [{y: 0.05, panel: p_value, label: "0.05"}]
    scope: sweep
    order: 10
    optional: true
  different:
    kind: statement
    table: metrics
    text: >-
      1. The test of the networks as a whole gives p = {p_value:.3g}, from {permutations:.0f}
      permutations. Shifts in level do not count here.
    scope: run
    order: 10
    optional: true
  rewired:
    kind: statement
    table: metrics
    text: "2. Pairs whose association changed at q ≤ 0.05: {n_changed_edges:.0f}."
    scope: run
    order: 20
    optional: true
  edge_changes:
    kind: network
    title: Where the networks differ
    caption: Changed pairs (q ≤ 0.05), over the known or else the inferred network in grey.
    table: edge_changes
    where: {q: {max: 0.05}}
    colour: strongest_in
    background: backdrop
    names: {strongest_in: Strongest in, backdrop: Other edges}
    order: 21
    optional: true
  changed_pairs:
    kind: table
    title: The most changed pairs
    caption: Each value is the NIA's weight or score in one group.
    table: edge_changes
    show: [source, target, statistic, p, q, strongest_in, value_*, seen_before]
    top: 10
    scope: run
    order: 22
    optional: true
  reaction:
    kind: statement
    table: reaction_search
    text: "3. {finding}"
    scope: run
    order: 30
    optional: true
  reaction_changes:
    kind: network
    title: Which reaction changed
    caption: >-
      The ten best-ranked edges with q ≤ 0.05, wider for a higher score and coloured by the shift
      in the log ratio of target to source.
    table: reaction_changes
    where: {q: {max: 0.05}}
    top: 10
    colour: shift
    width: score
    background: backdrop
    n_labels: 8
    names: {shift: Shift in log ratio, backdrop: Other edges}
    order: 31
    optional: true
  leading_reactions:
    kind: table
    title: The three likeliest reactions in each group
    caption: >-
      Each group is set against the baseline, and has three however weak they are: read q. Treatment
      and diet shift ratios too.
    table: leading_reactions
    top: 150
    scope: run
    order: 32
    optional: true
  enzyme_ranking:
    kind: table
    title: The likeliest blocked enzymes
    caption: Those that stand out. The others are in enzyme_ranking.csv.
    table: enzyme_ranking
    where: {stands_out: true}
    top: 50
    scope: run
    order: 32
    optional: true
  changed_reactions:
    kind: table
    title: The likeliest changed reactions
    caption: >-
      A change spreads, so many ratios shift significantly: read the ranking from the top. A shift
      is in the log ratio of target to source, for the group against the baseline.
    table: reaction_changes
    show: [source, target, group, score, shift, q, enzyme, route]
    top: 10
    scope: run
    order: 33
    optional: true
  explorer:
    kind: explorer
    title: Explore the groups' networks
    table: edges
    node_colour: higher_in
    scope: run
    order: 39
    optional: true
  consensus:
    kind: network
    title: Edges that some groups' consensus networks lack
    caption: >-
      Bootstrapped differentiation (Archinuk et al. 2025). It is no test: two cohorts of one state
      also disagree.
    table: edges
    where: {shared: false}
    colour: found_in
    nodes: nodes
    node_group: module
    n_labels: 40
    scope: run
    order: 40
    optional: true
  disagreement_counts:
    kind: table
    title: Disagreement between consensus networks
    caption: Within a group, between two halves of its bootstraps, which share their samples.
    table: disagreement_counts
    top: 40
    scope: run
    order: 41
    optional: true
