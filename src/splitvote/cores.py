"""Using every core once: splitvote runs its own threads, and each keeps the libraries to one.

It also keeps results the same on any machine, since a sum split among threads rounds differently.
"""

from contextlib import AbstractContextManager
from functools import cache

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from splitvote.settings import Settings


def workers(settings: Settings) -> int:
    """How many threads to run. It honours a container's quota."""
    return settings.cores or cpu_count()


def one_thread() -> AbstractContextManager[object]:
    """Limit BLAS and OpenMP to one thread.

    BLAS's limit is the process's and OpenMP's is the calling thread's. So enter this around a
    pool of threads, and again inside each.
    """
    return _controller().limit(limits=1)


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
