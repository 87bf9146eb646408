# Keep every pair.
_target_: nia.cutoff.EveryPair
