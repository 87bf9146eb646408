# What the NIA offers by itself: fdr, probable, or else every pair that scores above 0.
_target_: nia.cutoff.Own
