# Control the chance of any false edge; needs p-values.
_target_: nia.cutoff.Bonferroni
level: ${default:}
