# STRING's protein links, from its own file or as Benedetti et al. used them.
_target_: nia.prior.from_string
path: null  # protein.links; null downloads the paper's version 10.5
info: null  # protein.info, which turns STRING's ids into gene symbols
min_score: 0  # of 1000
widen: false  # true takes genes that STRING does not name to have no edges
download:
  file: tcga_string.RData
  url: https://ndownloader.figshare.com/files/23821079
  checksum: md5:df8ccca5d1eecd16fe01488f490018d1
