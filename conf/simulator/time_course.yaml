# Integrate a kinetic model and read each sample at one time.
_target_: nia.simulate.time_course
n_samples: ${default:}  # the pool, of each condition
time: null  # in the model's units; null takes dataset.time
seed: ${seed}
