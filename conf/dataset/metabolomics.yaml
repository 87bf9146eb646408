# @package _global_
# Urine metabolomics of the QMDiab study, 310 people (downloaded).
defaults:
  - override /preprocess: qmdiab
  - override /prior: sub_pathway
  - override /reference: sub_pathway

dataset:
  _target_: nia.cohorts.qmdiab.load_qmdiab
  path: null  # a local folder with the three files; null downloads them
  fluid: urine  # plasma, saliva
  mirror: https://raw.githubusercontent.com/krumsieklab/MoDentify/c748917b6dd99bb0060370ae945e7418ee199f47/data
  checksums:
    data: sha256:b0d29c3694b0ff262355089ea28e43d95795b245e833e559927e8f6e0849fa8a
    annos: sha256:4d7bb4d2acf21da56a0b55d1d0011830f9ea1e43a3adb97f3f61be59ae442abe
    phenos: sha256:6f31302c3cadf2fa6bea70a17a5301dde36a34f73cbff621b221d8c656c7a10b
