"""What the timing scripts share."""

import resource
import time


def seconds(function, *arguments, budget=1.0, **options):
    """The best time of as many calls as fit in `budget` seconds, and at least one."""
    times = []
    while not times or sum(times) < budget:
        start = time.perf_counter()
        function(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times)


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts in kB
