# One network minus another: give network.path and minus.path.
defaults:
  - /prior/difference@_here_
