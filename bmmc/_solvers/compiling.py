"""Loops compiled by numba, and kept on disk where that is possible."""

from contextlib import suppress
from functools import cache
from threading import Lock
from typing import Any

import numba

_LOCK = Lock()


def call_compiled(loop: Any, *arguments: Any) -> None:
    """Run a loop without the GIL. It must use nothing of another file, or the cache goes stale."""
    with _LOCK:
        compiled = _compiled(loop, tuple(map(numba.typeof, arguments)))
    compiled(*arguments)


@cache
def _compiled(loop: Any, signature: Any) -> Any:
    """Load a loop from numba's cache on disk. A cache that fails costs a compilation."""
    compiled: Any = None
    try:
        compiled = numba.njit(nogil=True, cache=True)(loop)
        compiled.compile(signature)
        return compiled
    except Exception:  # numba passes on whatever the disk or pickle raises
        if compiled and compiled.signatures:  # compiled, but not saved
            return compiled
        with suppress(Exception):
            compiled.recompile()  # empties a damaged cache, for the next process
        return numba.njit(signature, nogil=True)(loop)
