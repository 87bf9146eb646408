# The cutoff at which the network overlaps best with the prior.
_target_: nia.cutoff.prior.PriorCutoff
bootstraps: 100  # 0 uses the full data alone
axis: edges  # compare resamples at equal edge counts, or at equal scores (score)
points: 200  # on the curve
max_score: null  # where the score axis ends; null is the highest score
two_sided: false  # true also rewards a network that avoids the prior
shuffles: 199  # of the prior's names, to test whether it says anything; 0 for no test
folds: 5  # of the cross-validation, when the prior is also the reference
