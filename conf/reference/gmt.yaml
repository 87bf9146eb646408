# Genes that share a set of a GMT file.
defaults:
  - /prior/gmt@_here_
