# AUROC, AUPR, early precision, and precision, recall, F1, MCC, FDR and FNR at the cutoff.
pairwise:
  _target_: nia.metrics.pairwise
