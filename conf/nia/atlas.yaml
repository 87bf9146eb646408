# direct, guided by what holds in public cohorts; for studies of few samples.
_target_: nia.infer.AtlasGuided
