"""Progress bars, on standard error."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")


def progress(
    items: Iterable[Item],
    description: str,
    verbose: int,
    size: Callable[[Item], int] = lambda _: 1,
) -> Iterator[Item]:
    if not verbose:
        yield from items
        return
    from rich import progress as bars
    from rich.console import Console

    columns = [bars.TextColumn(description), bars.BarColumn(), bars.MofNCompleteColumn()]
    console = Console(stderr=True)
    with bars.Progress(
        *columns,
        bars.TimeElapsedColumn(),
        console=console,
        transient=console.is_terminal,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=len(items) if isinstance(items, Sized) else None)
        for item in items:
            yield item
            bar.advance(task, size(item))
