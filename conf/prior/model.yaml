# The true network of simulated data.
_target_: nia.prior.from_model
