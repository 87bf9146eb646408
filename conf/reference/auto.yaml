# Known human reactions, lipid steps and one-sugar steps, from the features' names.
defaults:
  - /prior/auto@_here_
