# Absolute Pearson correlation.
_target_: nia.infer.Pearson
