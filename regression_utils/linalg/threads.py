"""Decide how the linear algebra uses the processor's cores.

NumPy and SciPy each bring a pool of threads. A fit that alternates between them on
narrow matrices spends its time waiting for the other pool to yield. So fits run on
one thread.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  Its pool must be loaded before the pools are listed.
from threadpoolctl import ThreadpoolController

# OpenBLAS starts no threads for less, and the limit would cost more than the work.
_FEWEST_VALUES = 4096


@contextmanager
def one_thread(n_values: int = _FEWEST_VALUES) -> Iterator[None]:
    """Limit the pools to one thread, unless the work is on so few values.

    ``@one_thread()`` does so for a whole function.
    """
    pools = _pools() if n_values >= _FEWEST_VALUES else []
    # A pool that is limited already is left alone, or fits that overlap in time
    # would restore each other's limit, and leave it for good.
    limited = {pool: count for pool in pools if (count := pool.num_threads or 1) > 1}
    try:
        for pool in limited:
            pool.set_num_threads(1)
        yield
    finally:
        for pool, count in limited.items():
            pool.set_num_threads(count)


@cache
def _pools() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers
