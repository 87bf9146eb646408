# Keep the pairs that stay among the best in most subsamples; needs no p-values or prior.
_target_: nia.cutoff.stability.Stability
frequency: 0.6  # the share of subsamples
k: null  # pairs taken from each subsample; null for as many as there are features
bootstraps: 100  # subsamples, each of half the samples
