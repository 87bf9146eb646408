# Which NIA and cutoff a table's own held-out samples prefer.
rank_by: [aupr, held_out_likelihood]
figures:
  answer: {kind: statement, table: recommendation, text: "{answer}", scope: sweep, order: 10, optional: true}
  by_likelihood:
    kind: statement
    table: advice
    sort: -held_out_likelihood
    across: [nia]
    text: At equal numbers of edges, those of {nia} give the model that predicts the held-out samples best.
    scope: sweep
    order: 11
    optional: true
  ranking:
    kind: interval
    title: How far each NIA lies behind the best
    caption: >-
      On the same halves, with the paired 95% confidence interval. Where it reaches 0, the table
      cannot tell the two apart.
    table: ranking
    x: nia
    y: difference
    band: [low, high]
    facet: metric
    free: true
    marks: [{y: 0}]
    scope: sweep
    order: 20
    optional: true
  curves:
    kind: line
    title: What the held-out half confirms
    caption: An edge is confirmed at p ≤ 0.05. Half of the samples miss many true ones, so that share is a floor.
    table: cutoffs
    where: {rule: {without: its own}}
    x: n_edges
    x_scale: log
    y: [confirmed, recall, likelihood]
    colour: nia
    scope: sweep
    order: 30
    optional: true
  advice:
    kind: table
    title: Each NIA
    table: advice
    sort: -aupr
    scope: sweep
    order: 40
    optional: true
  cutoffs: {kind: table, title: Each cutoff, table: cutoffs, scope: run, order: 50, optional: true}
