# Logs and ranks, without drift, dilution or gaps, allowing for the subjects, batches and groups it finds.
defaults:
  - metabolomics
  - _self_

_target_: nia.preprocess.Auto
ignore: []  # sample columns not to use as subjects, replicates, times, batches or groups; id for the ids
time: null  # the sample column of a series' times, if its header is unusual
merge: ${default:}  # identical columns, and a compound's isotopes and adducts
order: null  # the sample column of the run order, if its header is unusual
correct: ${default:}  # drift and batches, and by internal standards
keep_failed: ${default:}  # injections whose signal lies far below all others
# A limit that is set drops what fails it. Unset, the usual one marks it, and drops only the worst.
max_cv: null  # of the pools; usually 0.3
max_d_ratio: null  # the pools' spread over the samples'; usually 0.5
min_detection: null  # in the pools; usually 0.7
min_blank_ratio: null  # the samples' median over the blanks'; usually 3
factors: null  # 0 allows for no hidden factor; more also for so many principal components
