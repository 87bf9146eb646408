# Simulated noise, dilution, detection limit and unmeasured features; all off by default.
_target_: nia.simulate.Measurement
noise: 0.0  # coefficient of variation of each value: 0.1 is 10%
dilution: 0.0  # coefficient of variation of a factor on each whole sample
detection_limit: 0.0  # share of each feature's values below its limit; they read half the limit
unmeasured: 0.0  # share of the features to hide, or a list of their names
seed: ${seed}
