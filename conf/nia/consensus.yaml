# Classical estimates weighed by a classifier trained on simulated pathways; gives probabilities.
_target_: nia.infer.consensus.Consensus
