# Subunits of one CORUM complex, from its own file or as Benedetti et al. used them.
_target_: nia.prior.from_corum
path: null  # such as coreComplexes.txt; null downloads the paper's
organism: ${default:}
widen: ${default:}  # true takes genes that CORUM does not name to have no edges
download:
  file: ${default:}
  url: ${default:}
  checksum: ${default:}
