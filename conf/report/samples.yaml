# Views of single samples, on a page that never goes to MLflow. Part of infer and compare.
figures:
  pca:
    kind: scatter
    title: The samples' first two principal components
    caption: Outliers are named.
    table: samples
    sort: -outlier
    x: pc1
    y: pc2
    colour: group
    label: outlier_name
    private: true
    order: 80
    optional: true
  outliers:
    kind: table
    title: Outliers
    table: samples
    where: {outlier: true}
    top: 100
    show: [sample, group, pc1, pc2, missing]
    names: {missing: Share missing}
    private: true
    order: 81
    optional: true
  missing:
    kind: bar
    title: The samples with most missing values
    table: samples
    where: {missing: {above: 0}}
    sort: -missing
    top: 20
    x: sample
    y: missing
    colour: group
    names: {missing: Share of values missing}
    private: true
    order: 82
    optional: true
  module_scores:
    kind: heatmap
    title: Module scores
    caption: >-
      The 30 largest modules at most, in standard deviations. Samples are in the order of their group
      and first principal component, and thinned evenly to 500. All scores are in samples.csv.
    table: module_scores
    x: sample_name
    y: module_name
    colour: score
    colour_limit: 3
    private: true
    order: 83
    optional: true
