# Absolute Kendall tau-b.
_target_: nia.infer.Kendall
