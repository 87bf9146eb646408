# Four plates that differ.
defaults:
  - default
  - _self_

plates: 4
