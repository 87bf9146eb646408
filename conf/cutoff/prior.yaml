# The cutoff at which the network overlaps best with the prior.
_target_: nia.cutoff.prior.PriorCutoff
bootstraps: ${default:}  # 0 uses the full data alone
axis: ${default:}  # compare resamples at equal edge counts, or at equal scores (score)
points: ${default:}  # on the curve
max_score: null  # where the score axis ends; null is the highest score
two_sided: ${default:}  # true also rewards a network that avoids the prior
shuffles: ${default:}  # of the prior's names, to test whether it says anything; 0 for no test
folds: ${default:}  # of the cross-validation, when the prior is also the reference
