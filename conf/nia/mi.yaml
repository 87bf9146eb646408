# Mutual information from nearest neighbours.
_target_: nia.infer.MutualInformation
