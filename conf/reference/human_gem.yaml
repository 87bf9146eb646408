# The reactions of Human-GEM 1.19, with their enzymes and genes (downloaded once).
defaults:
  - /prior/human_gem@_here_
