# For series: which feature now predicts which next. Directed, with p-values.
_target_: nia.infer.Lagged
