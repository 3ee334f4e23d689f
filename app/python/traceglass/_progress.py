"""A line on the terminal that shows that a long recording is alive."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator

_QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.25


@contextlib.contextmanager
def progress_line(step_count: Callable[[], int]) -> Iterator[None]:
    """Show the number of steps while the block runs, if it takes long and there is a terminal."""
    terminal = sys.stderr
    if terminal is None or not terminal.isatty():
        yield
        return
    done = threading.Event()
    start = time.monotonic()

    def show() -> None:
        if done.wait(_QUIET_SECONDS):
            return
        while not done.is_set():
            line = f"traceglass: {step_count():,} steps in {time.monotonic() - start:.0f} s"
            print(f"\x1b[K{line}", end="\r", file=terminal, flush=True)
            done.wait(_REFRESH_SECONDS)
        print("\x1b[K", end="", file=terminal, flush=True)

    thread = threading.Thread(target=show, name="traceglass progress", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
