"""Decide how the linear algebra uses the processor's cores.

NumPy and SciPy each bring a pool of threads. A fit that alternates between them on
narrow matrices spends its time waiting for the other pool to yield. So fits run on
one thread, and hand only long, independent jobs to the others.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  Its pool must be loaded before the pools are listed.
from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")

# OpenBLAS starts no threads for less, and the limit would cost more than the work.
_FEWEST_VALUES = 4096
_VALUES_PER_THREAD = 2**20

_idle_threads = ContextVar("idle_threads", default=1)


@contextmanager
def one_thread(n_values: int = _FEWEST_VALUES) -> Iterator[None]:
    """Limit the pools to one thread, unless the work is on so few values.

    ``@one_thread()`` does so for a whole function.
    """
    pools = _pools() if n_values >= _FEWEST_VALUES else []
    # A pool that is limited already is left alone, or fits that overlap in time
    # would restore each other's limit, and leave it for good.
    limited = {pool: count for pool in pools if (count := pool.num_threads or 1) > 1}
    token = _idle_threads.set(min(limited.values(), default=_idle_threads.get()))
    try:
        for pool in limited:
            pool.set_num_threads(1)
        yield
    finally:
        _idle_threads.reset(token)
        for pool, count in limited.items():
            pool.set_num_threads(count)


def share_out(
    work: Callable[[Job], Result], jobs: Sequence[Job], n_values: int
) -> list[Result]:
    """Do the jobs, which read so many values in all, on the threads left idle.

    Those are the threads that ``one_thread`` took from the pools, so a limit set by
    the user holds here too.
    """
    n_threads = min(_idle_threads.get(), len(jobs), n_values // _VALUES_PER_THREAD)
    if n_threads < 2:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(n_threads) as executor:
        return list(executor.map(work, jobs))


@cache
def _pools() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers
