"""What ``pysom evaluate`` prints."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from pysom.cli.messages import printable
from pysom.cli.outcomes import Outcome
from pysom.common.errors import plural
from pysom.common.types import Array

CONFUSIONS_SHOWN = 5
THRESHOLDS = (0.5, 0.7, 0.9, 0.99)


def report_lines(outcome: Outcome) -> Iterator[str]:
    """Of items that all have a class. The last line is the accuracy."""
    both = [*outcome.truth, *outcome.answers]
    # As text, unless all are numbers, which are then in their own order.
    are_numbers = not any(isinstance(name, str) for name in both)
    classes, codes = np.unique(both if are_numbers else [*map(str, both)], return_inverse=True)
    names, (true, given) = [printable(str(name)) for name in classes], codes.reshape(2, -1)
    is_right = true == given
    yield from _by_class(names, true, given)
    if confusions := Counter(zip(true[~is_right], given[~is_right], strict=True)):
        yield "\nCommonest confusions"
        for (actual, answer), count in confusions.most_common(CONFUSIONS_SHOWN):
            yield f"  {count:7,}  {names[actual]} taken for {names[answer]}"
    if not np.isnan(outcome.probabilities).any():
        yield from _by_threshold(outcome.probabilities, is_right)
    if not np.isnan(outcome.familiar).any():
        is_odd = outcome.familiar == 0
        right = f", of which {is_right[is_odd].mean():.1%} are right" if is_odd.any() else ""
        yield f"\nUnfamiliar, as if of no class: {plural(int(is_odd.sum()), 'item')}{right}"
    wrong, total = int((~is_right).sum()), len(true)
    error = wrong / total
    yield f"\nAccuracy {1 - error:.2%}, error {error:.2%} ({wrong:,} of {total:,} wrong)"


def _by_class(names: list[str], true: Array, given: Array) -> Iterator[str]:
    hits, support, answered = (
        np.bincount(codes, minlength=len(names)) for codes in (true[true == given], true, given)
    )
    scores = np.column_stack(
        [hits / answered.clip(min=1), hits / support.clip(min=1), 2 * hits / (support + answered)]
    )
    width = max(len("weighted avg"), *map(len, names))

    def line(name: str, values: Array, count: int) -> str:
        return f"{name:>{width}}" + "".join(f"{value:11.3f}" for value in values) + f"{count:11}"

    titles = ("precision", "recall", "f1-score", "support")
    yield " " * width + "".join(f"{title:>11}" for title in titles) + "\n"
    yield from map(line, names, scores, support)
    yield ""
    yield line("macro avg", scores.mean(axis=0), len(true))
    yield line("weighted avg", support @ scores / len(true), len(true))


def _by_threshold(chances: Array, is_right: Array) -> Iterator[str]:
    yield "\nKeeping only the sure answers\n  probability       kept   accuracy"
    for threshold in THRESHOLDS:
        kept = chances >= threshold
        accuracy = f"{is_right[kept].mean():.2%}" if kept.any() else "-"
        yield f"  {f'>= {threshold}':<11}{kept.mean():11.1%}{accuracy:>11}"
