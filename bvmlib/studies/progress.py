"""A progress bar that appears only once a study has run for a while."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

PATIENCE = 2.0  # seconds


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the amount done so far. ``TQDM_DISABLE=1`` hides the bar."""
    started, bar = time.monotonic(), None
    with ExitStack() as stack:

        def report(done: int) -> None:
            nonlocal bar
            if bar is None and done < total and time.monotonic() - started > PATIENCE:
                bar = stack.enter_context(_bar(done, total, unit))
            if bar is not None:
                bar.update(done - bar.n)

        yield report


def _bar(done: int, total: int, unit: str) -> Any:
    from tqdm import tqdm  # plain text: a widget would be dead in a saved notebook

    class Bar(tqdm):
        monitor_interval = 0  # the monitor is a thread, and Python in a browser has none

    return Bar(total=total, initial=done, unit=unit, leave=False, miniters=1)
