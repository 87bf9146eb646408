# A yardstick, not a method: uniform noise plus signal times the true network.
_target_: nia.infer.Aspirational
signal: ${default:}
