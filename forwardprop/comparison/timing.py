"""Fair timings."""

from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

from threadpoolctl import threadpool_info

from ..messages import say


def warm_median(work: Callable[[], object], budget: float = 0.2) -> float:
    """The median seconds of a call. The first only warms up, if it is quick."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times[1:] or times)


def blas() -> str:
    """The library that does numpy's matrix products, and its threads."""
    pools = [p for p in threadpool_info() if p["user_api"] == "blas"]
    pools.sort(key=lambda p: "numpy" not in Path(p["filepath"]).parent.name)
    return say("compare.blas", **pools[0]) if pools else say("compare.no-blas")
