# Integrate a kinetic model until each sample's fluxes balance.
_target_: nia.simulate.steady_state
n_samples: ${default:}  # the pool, of each condition
seed: ${seed}
