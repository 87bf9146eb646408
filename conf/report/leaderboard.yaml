# Accuracy on each of several cohorts.
figures:
  aupr:
    kind: interval
    title: Area under the precision-recall curve, over the cohorts
    table: cohorts
    x: nia
    y: aupr
    spread: ci
    marks: [{y: aupr_chance, label: chance}]
    scope: sweep
    order: 10
    optional: true
  cohorts:
    kind: table
    title: Each cohort
    table: cohorts
    top: 200
    order: 20
    optional: true
