# Subunits of one CORUM complex, from its own file or as Benedetti et al. used them.
defaults:
  - /prior/corum@_here_
