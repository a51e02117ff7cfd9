"""A progress bar on standard error, for an index that takes long enough to need one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_FEWEST_FILES: Final = 20  # fewer are done before a bar could be read


class ProgressBar:
    def __init__(self) -> None:
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    def report(self, stage: str, done: int, total: int) -> None:
        """A total of 0 is a wait of unknown length."""
        if total and done == total:
            self.__exit__()
        elif self._bar is not None or not 0 < total < _FEWEST_FILES:
            bar = self._bar or self._start()
            bar.update(bar.task_ids[0], description=stage, completed=done, total=total or None)

    def _start(self) -> Progress:
        from rich.console import Console  # slow to import, and most queries show no bar
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), "files", TimeElapsedColumn())
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._bar.add_task("")
        self._bar.start()
        return self._bar
