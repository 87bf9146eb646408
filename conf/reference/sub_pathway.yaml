# Metabolites of the same sub-pathway, as Metabolon annotates them.
defaults:
  - /prior/sub_pathway@_here_
