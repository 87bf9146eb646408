# Substrates and products, from an SBML model or a table of pairs, matched by KEGG or HMDB id.
defaults:
  - /prior/reactions@_here_
