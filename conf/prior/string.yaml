# STRING's protein links, from its own file or as Benedetti et al. used them.
_target_: nia.prior.from_string
path: null  # protein.links; null downloads the paper's version 10.5
info: null  # protein.info, which turns STRING's ids into gene symbols
min_score: ${default:}  # of 1000
widen: ${default:}  # true takes genes that STRING does not name to have no edges
download:
  file: ${default:}
  url: ${default:}
  checksum: ${default:}
