# Simulated noise, dilution, detection limit and unmeasured features; all off by default.
_target_: nia.simulate.Measurement
noise: ${default:}  # coefficient of variation of each value: 0.1 is 10%
dilution: ${default:}  # coefficient of variation of a factor on each whole sample
detection_limit: ${default:}  # share of each feature's values below its limit; they read half the limit
unmeasured: ${default:}  # share of the features to hide, or a list of their names
seed: ${seed}
