# The edges that replicate in public cohorts.
_target_: nia.prior.from_atlas
material: null  # blood, urine, stool, tissue or cells; null for all
