# For informed and consensus: the most probable pairs, to the best expected F1. Needs no ground truth.
_target_: nia.cutoff.probable.Probable
