# Samples from a Gaussian graphical model on the dataset's network.
_target_: nia.simulate.gaussian.gaussian
n_samples: ${default:}  # as in the Korčula 2013 cohort
strength: ${default:}  # of the partial correlations, from 0 (noise) to below 1
seed: ${seed}
