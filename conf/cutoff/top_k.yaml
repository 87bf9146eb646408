# Keep at most the k best pairs.
_target_: nia.cutoff.TopK
k: null  # null for as many as there are features
