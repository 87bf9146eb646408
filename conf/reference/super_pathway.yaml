# Metabolites of the same super-pathway, as Metabolon annotates them.
defaults:
  - /prior/super_pathway@_here_
