# STRING's protein links, from its own file or as Benedetti et al. used them.
defaults:
  - /prior/string@_here_
