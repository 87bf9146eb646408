# Features that share a value of one annotation, such as a lipid class.
defaults:
  - /prior/annotation@_here_
