# The cutoff with the best F1 against the reference: a ceiling, since it sees the truth.
_target_: nia.cutoff.Best
metric: f1
