# Keep the pairs that stay among the best in most subsamples; needs no p-values or prior.
_target_: nia.cutoff.stability.Stability
frequency: ${default:}  # the share of subsamples
k: null  # pairs taken from each subsample; null for as many as there are features
bootstraps: ${default:}  # subsamples, each of half the samples
