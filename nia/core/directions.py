"""Which way a metric is better. Apart from the metrics, so that asking loads none of them."""


def less_is_better(metric: str) -> bool:
    return metric in ("fdr", "fnr", "inference_seconds", "n_required") or metric.endswith("_mae")
