# Read each individual of a kinetic model several times, after a bolus or under fluctuating inflow.
_target_: nia.simulate.series
n_subjects: ${default:}  # of each condition
times: ${default:}  # how many readings, or a list of their times
interval: null  # between them, in the model's units; null takes half a typical lifetime
protocol: ${default:}  # fluctuating or bolus
species: null  # that fluctuate (null for all), or that get the bolus (null for the sources)
size: null  # the log s.d. of the fluctuation in one interval (0.2), or the dose in levels (4)
seed: ${seed}
