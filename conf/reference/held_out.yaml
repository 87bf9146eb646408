# For a benchmark: the direct associations in the samples that each subset leaves out.
_target_: nia.prior.held_out
