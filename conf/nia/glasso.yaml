# Sparse partial correlations by the graphical lasso, with the penalty chosen by EBIC.
_target_: nia.infer.glasso.GraphicalLasso
gamma: ${default:}  # 0 is the ordinary BIC, which keeps more edges
steps: ${default:}  # penalties tried, evenly spaced on a log scale
smallest: ${default:}  # the last of them, as a share of the one that leaves no edge
penalty: null  # a fixed penalty instead
