# Shrinkage partial correlation; works with fewer samples than features.
_target_: nia.infer.GeneNet
