# Keep pairs whose score reaches a value.
_target_: nia.cutoff.Fixed
value: ${default:}
