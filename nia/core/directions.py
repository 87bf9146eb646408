"""Which way a metric is better. Apart from the metrics, so that asking loads none of them."""


def less_is_better(metric: str) -> bool:
    costs = "inference_seconds", "peak_memory_mb", "n_required"
    return metric in ("fdr", "fnr", *costs) or metric.endswith("_mae")
