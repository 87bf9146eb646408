# The cutoff with the best MCC against the reference: a ceiling, since it sees the truth.
_target_: nia.cutoff.Best
metric: mcc
