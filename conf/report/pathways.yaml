# Optimised against statistical networks for every set, and the networks of the significant ones.
figures:
  verdict:
    kind: statement
    table: metrics
    text: "{n_significant:.0f} of {n_pathways:.0f} sets overlap significantly with the prior."
    order: 5
    optional: true
  on_prior: &scatter
    kind: scatter
    title: Overlap with the prior
    caption: One point a set, sized by its features. The prior chose the cutoff, so this is in-sample.
    table: pathways
    x: fdr_overlap
    y: overlap
    point_size: n_features
    colour: significant
    colours: {"true": blue, "false": grey}
    diagonal: true
    marks:
      - {table: metrics, y: significance, label: significance}
      - {table: metrics, x: significance, label: significance}
    names:
      overlap: Optimised network (−log10 p)
      fdr_overlap: FDR network (−log10 p)
      reference_overlap: Optimised network (−log10 p)
      fdr_reference_overlap: FDR network (−log10 p)
    size: [5.5, 5]
    order: 10
    optional: true
  on_reference:
    <<: *scatter
    title: Overlap with the reference
    caption: The significant sets. Above the diagonal, the optimised network is the better.
    where: {significant: true}
    x: fdr_reference_overlap
    y: reference_overlap
  sets:
    kind: table
    title: Sets, by overlap with the prior
    caption: Overlaps (−log10 p) of the optimised and the FDR network.
    table: pathways
    names:
      fdr_n_edges: Edges, FDR
      overlap: Prior
      fdr_overlap: Prior, FDR
      reference_overlap: Reference
      fdr_reference_overlap: Reference, FDR
    show: [pathway, n_features, cutoff, n_edges, fdr_n_edges, overlap, fdr_overlap, reference_overlap, fdr_reference_overlap]
    scope: run
    order: 20
    optional: true
  network:
    kind: network
    title: Optimised network
    table: pathway_edges
    each: pathway
    most: 200
    where: {network: optimised}
    colour: known_from
    colours: {neither: grey, prior: black, reference: green}
    names: {known_from: Known from}
    n_labels: 6
    max_edges: 400
    size: [5.5, 4]
    scope: run
    order: 40
    optional: true
