# best_f1 where there is a reference, or else fdr, or top_k for a NIA without p-values.
_target_: nia.cutoff.BestOrTopK
