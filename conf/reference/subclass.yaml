# IgG glycoforms of the same subclass.
defaults:
  - /prior/subclass@_here_
