# Importance of each feature in random forests that predict the others.
_target_: nia.infer.GENIE3
trees: ${default:}
