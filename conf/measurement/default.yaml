# No simulated trouble. Each can be set by itself, such as measurement.noise=0.1.
_target_: nia.simulate.Measurement
noise: ${default:}  # coefficient of variation of each value: 0.1 is 10%
dilution: ${default:}  # coefficient of variation of a factor on each whole sample
detection_limit: ${default:}  # share of each feature's values below its limit
undetected: ${default:}  # half or missing: how those values read
unmeasured: ${default:}  # share of the features to hide, or a list of their names
outliers: ${default:}  # share of the values that read 50 times too low
gaps: ${default:}  # share of the values that are missing at random
failed: ${default:}  # number of samples that are 50 times too low, and noisy
tail_df: ${default:}  # degrees of freedom of a multivariate t; 0 for none
plates: ${default:}  # their number, in the sample column `plate`
groups: ${default:}  # their number, in the sample column `group`
shift: ${default:}  # coefficient of variation of each plate's and group's factor on a feature
visits: ${default:}  # rows for each `subject`
between_subjects: ${default:}  # share of the variance
closed: ${default:}  # true makes each sample sum to 100
shuffle: ${default:}  # true shuffles each column first, so that every edge is false
drift: ${default:}  # coefficient of variation of each feature's course along `injection_order`
pools: ${default:}  # number of QC injections
blanks: ${default:}  # number of blank injections
hidden_batches: ${default:}  # their number; they differ by `shift`, and no column names them
factors: ${default:}  # number of hidden causes, each of which moves the features by `shift`
response: ${default:}  # standard deviation of the features' slopes on dilution
duplicates: ${default:}  # share of the samples that are measured again under new ids
seed: ${seed}
