# @package _global_
# Archinuk 2025, Supplementary Figures 6 to 9: 16 NIAs at 6 sample sizes, 100 times each.
# Run: nia experiment=archinuk_grid
# Quick: nia experiment=archinuk_grid nia=pearson,clr_pearson task.n_samples=10,20 task.repetitions=2 simulator.n_samples=30
defaults:
  - override /dataset: aa
  - override /task: benchmark

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      nia: pearson,spearman,kendall,bicor,pcor,genenet,mi,mrnet,genie3,clr_pearson,clr_mi,pclrc_pearson,pclrc_spearman,pclrc_kendall,pclrc_bicor,pclrc_mi
      task.n_samples: 5,10,20,50,100,200

report:
  title: Archinuk 2025, the full grid
  figures:
    accuracy: null  # the four below show the same, with fewer lines in a panel
    centrality: null
    supp6: &pairwise
      kind: line
      title: "Supplementary Figure 6: pairwise accuracy, without CLR"
      caption: At the cutoff with the best F1. The curves that the paper calls FDR match FNR.
      table: repetitions
      where: &plain
        nia: [pearson, spearman, kendall, bicor, pcor, genenet, mi, mrnet, genie3]
      x: n_samples
      x_scale: log
      y: [auroc, aupr, mcc, f1, fdr, fnr]
      colour: nia
      marks:
        - {y: aupr_chance, panel: aupr, label: chance}
        - {y: 0.5, panel: auroc, label: chance}
      order: 20
    supp7:
      <<: *pairwise
      title: "Supplementary Figure 7: pairwise accuracy, with CLR"
      where: &clr
        nia: [clr_pearson, clr_mi, pclrc_pearson, pclrc_spearman, pclrc_kendall, pclrc_bicor, pclrc_mi]
    supp8: &centrality
      kind: line
      title: "Supplementary Figure 8: centrality errors, without CLR"
      table: repetitions
      where: *plain
      x: n_samples
      x_scale: log
      y: [betweenness_mae, closeness_mae, degree_mae, pagerank_mae]
      y_range: [0, null]
      colour: nia
      order: 20
    supp9:
      <<: *centrality
      title: "Supplementary Figure 9: centrality errors, with CLR"
      where: *clr
