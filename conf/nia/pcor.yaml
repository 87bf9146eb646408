# Partial correlation given all other features; needs more samples than features.
_target_: nia.infer.PartialCorrelation
pseudo_inverse: ${default:}  # true also gives a result for n <= p
