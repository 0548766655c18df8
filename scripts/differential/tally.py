"""The summary that ends a comparison."""

from collections import Counter


def summarise(outcomes: Counter[str]) -> int:
    """Print the counts, and give the exit code: 1 unless some program agreed and none disagreed."""
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:6} {outcome}")
    results = {outcome.rsplit(": ", 1)[1] for outcome in outcomes}
    return int("disagreed" in results or "agreed" not in results)
