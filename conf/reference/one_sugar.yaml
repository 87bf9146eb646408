# IgG glycoforms of one subclass that differ by one sugar.
defaults:
  - /prior/one_sugar@_here_
