# A run's quality, on a page that never goes to MLflow. Also part of infer and compare.
figures:
  materials: &quality
    kind: table
    title: Precision
    caption: >-
      The median CV over the features. Each pool was corrected without its own values, and other
      controls were not used at all. The study samples' CV includes their biology.
    table: materials
    show: [table, kind, n_injections, median_cv_before, median_cv, share_within_30]
    names: {n_injections: Injections, median_cv_before: CV before, median_cv: CV after, share_within_30: Share of features within 30%}
    private: true
    page: quality
    order: 90
    optional: true
  drift: &injections
    kind: scatter
    title: The overall level along the run
    caption: Each injection's median log2 ratio to the typical one.
    table: injections
    x: injection
    y: level
    colour: kind
    colours: {study sample: grey, pool: red}
    facet: stage
    names: {level: Overall level (log2), value: log2}
    private: true
    page: quality
    order: 91
    optional: true
  traces:
    <<: *injections
    title: The features that were corrected most
    caption: ""
    table: traces
    y: value
    facet: [feature, stage]
    columns: 2
    free: true
    order: 92
  cvs:
    kind: histogram
    title: The features' CVs in the pools
    caption: Up to 100%.
    table: pool_cvs
    x: cv
    colour: stage
    marks: [{x: 0.3, label: 30%}]
    names: {cv: CV}
    private: true
    page: quality
    order: 93
    optional: true
  pools_among_samples:
    <<: *injections
    title: The pools among the samples
    caption: The first two principal components. Good pools lie close together, amid the samples.
    x: pc1
    y: pc2
    free: true
    order: 94
  failing:
    <<: *quality
    title: Features that fail a limit
    caption: The dropped ones first. All figures are in feature_quality.csv.
    table: feature_quality
    where: {fails: {without: ""}}
    sort: [-dropped, -qc_cv]
    top: 40
    show: [table, node, dropped, fails, qc_cv, d_ratio, qc_detection, blank_ratio]
    names: {node: Feature, qc_cv: QC CV, d_ratio: D-ratio, qc_detection: Detected in pools, blank_ratio: Ratio to blanks}
    order: 95
  quality_methods:
    kind: statement
    title: For the methods section
    table: quality_methods
    text: >-
      {text} To meet the mQACC guidelines (Kirwan et al. 2022), add what no table shows: how the pools and blanks
      were prepared, how the run order was randomised, and the tests of system suitability.
    private: true
    page: quality
    order: 96
    optional: true
