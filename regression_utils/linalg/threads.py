"""Keep linear algebra on one thread where several would only get in each other's way.

NumPy and SciPy each bring a pool of threads. A fit that alternates between them on
narrow matrices spends its time waiting for the other pool to yield.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

# OpenBLAS starts no threads for less, and the limit would cost more than the work.
_FEWEST_VALUES = 4096


def one_thread(n_values: int) -> AbstractContextManager[object]:
    """Return a context that limits the threads, for a matrix with so many values."""
    if n_values < _FEWEST_VALUES:
        return nullcontext()
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
