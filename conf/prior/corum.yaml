# Subunits of one CORUM complex, from its own file or as Benedetti et al. used them.
_target_: nia.prior.from_corum
path: null  # such as coreComplexes.txt; null downloads the paper's
organism: Human
widen: false  # true takes genes that CORUM does not name to have no edges
download:
  file: tcga_corum.RData
  url: https://ndownloader.figshare.com/files/23821082
  checksum: md5:140a9b0f18f8417b26c5d8c61d1fe59a
