# Samples from a Gaussian graphical model on the dataset's network.
_target_: nia.simulate.gaussian.gaussian
n_samples: ${default:}  # as in the Korčula 2013 cohort
strength: ${default:}  # of the partial correlations, from 0 (noise) to below 1
seed: ${seed}
intensities: null  # raw or log: each feature gets a level, and a log s.d. from 0.2 to 0.6
