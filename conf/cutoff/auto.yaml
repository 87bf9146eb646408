# best_f1 where there is a reference, and otherwise top_k.
_target_: nia.cutoff.BestOrTopK
