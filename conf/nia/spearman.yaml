# Absolute Spearman rank correlation.
_target_: nia.infer.Spearman
