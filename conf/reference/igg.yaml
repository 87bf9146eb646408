# The IgG glycosylation pathway, for features named like IgG1_G0F.
defaults:
  - /prior/igg@_here_
