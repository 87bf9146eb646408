# Known human reactions, lipid steps and one-sugar steps, from the features' names.
_target_: nia.prior.from_names
