# @package _global_
# Urine metabolomics of the QMDiab study, 310 people (downloaded).
defaults:
  - override /preprocess: qmdiab
  - override /prior: sub_pathway
  - override /reference: sub_pathway

dataset:
  _target_: nia.cohorts.qmdiab.load_qmdiab
  path: null  # a local folder with the three files; null downloads them
  fluid: ${default:}  # plasma, saliva, or several: [plasma,urine]
  mirror: ${default:}
  checksums:
    data: ${default:}
    annos: ${default:}
    phenos: ${default:}
