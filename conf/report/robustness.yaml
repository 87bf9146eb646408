# Overlap curves for damaged and other priors, and where each peaks.
figures:
  dropped: &curves
    kind: line
    title: Incomplete priors
    caption: Each line is the mean over resamples and draws, with a dot at its peak.
    table: prior_curves
    where: {scenario: [intact, dropped]}
    x: cutoff
    y: mean
    spread: none
    colour: variant
    peak: true
    names: {mean: Overlap (−log10 p), variant: Prior}
    size: [7, 4.5]
    order: 10
    optional: true
  swapped:
    <<: *curves
    title: Partly wrong priors
    where: {scenario: [intact, swapped, random]}
  others:
    <<: *curves
    title: Priors compared
    caption: Each line is the mean over resamples, and its band holds 95% of them.
    where: {scenario: [intact, other]}
    band: [low, high]
    marks: [{table: cutoff_marks, x: cutoff, label: "{label}"}]
  optima:
    kind: interval
    title: The optimal cutoff of each prior
    caption: Whiskers hold 95% of the optima of a damaged prior's draws, or else of the resamples.
    table: optima
    x: variant
    y: cutoff
    band: [cutoff_low, cutoff_high]
    marks: [{table: metrics, y: cutoff, label: intact prior}]
    names: {variant: Prior}
    order: 20
    optional: true
  optima_table:
    kind: table
    title: Optima
    caption: >-
      Peak is the top of the mean curve (−log10 p). Informative is the share of draws that beat shuffled
      priors. Agreement is the mean Jaccard index of their networks with the intact prior's.
    table: optima
    top: 60
    show: [variant, prior_edges, cutoff, n_edges, peak, informative, agreement, mcc]
    names: {variant: Prior}
    order: 30
    optional: true
