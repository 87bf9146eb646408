# Genes that share a set of a GMT file.
_target_: nia.prior.from_gmt
path: ???
max_size: ${default:}  # larger sets say little about a pair, and are left out
widen: ${default:}  # true takes genes that are in no set to have no edges
