"""Slow work on a thread, watched from the main one."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import Any

import qt

from brain_tumor_symmetry.progress import Progress, Stage

_POLL_SECONDS = 0.01


class Job:
    """Both callbacks run on the main thread, and neither runs after `cancel`."""

    def __init__(
        self, work: Callable[[Progress], Any], onStage: Progress, onDone: Callable[[Future[Any]], None]
    ) -> None:
        self._onStage, self._onDone = onStage, onDone
        self._stage, self._cancelled = Stage.READ, threading.Event()
        pool = ThreadPoolExecutor(max_workers=1)
        self._future = pool.submit(work, self._report)
        pool.shutdown(wait=False)
        self._timer = qt.QTimer()
        self._timer.timeout.connect(self._poll)
        self._timer.start(0)

    def cancel(self) -> None:
        """The thread ends at its next stage."""
        self._cancelled.set()
        self._timer.stop()

    def _report(self, stage: Stage) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self._stage = stage

    def _poll(self) -> None:
        # Slicer's idle event loop holds the interpreter lock. Waiting here lends it to the thread.
        wait([self._future], _POLL_SECONDS)
        self._onStage(self._stage)
        if self._future.done():
            self._timer.stop()
            self._onDone(self._future)
