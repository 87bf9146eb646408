# The reactions of Human-GEM 1.19, with their enzymes and genes (downloaded once).
_target_: nia.prior.from_human_gem
path: null  # Human-GEM.xlsx, of any version; null downloads it
widen: ${default:}  # true takes features that the model lacks to have no edges
download:
  file: ${default:}
  url: ${default:}
  checksum: ${default:}
