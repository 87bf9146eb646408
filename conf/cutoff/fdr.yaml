# Control the false discovery rate (Benjamini-Hochberg); needs p-values.
_target_: nia.cutoff.FDR
level: ${default:}
