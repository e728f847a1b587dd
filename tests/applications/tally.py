"""Counts and lists scores."""

from collections.abc import Callable

from records import Run
from score import Score

ROWS: dict[str, Callable[[Run], bool]] = {
    "Working applications with an error": lambda run: run.kind == "none",
    "Linkage failures caught": lambda run: run.outcome == "linkage",
    "Other failures caught": lambda run: run.outcome == "other",
    "All failures caught": lambda run: run.outcome != "works",
    "Changes that the workload survives, with a new error": lambda run: run.outcome == "works" and run.kind != "none",
}


def flagged(scores: list[Score], row: str) -> str:
    counted = [score for score in scores if ROWS[row](score.run)]
    return f"{sum(bool(score.verdict.errors) for score in counted)} of {len(counted)}"


def print_totals(scores: list[Score]) -> None:
    for row in ROWS:
        print(f"  {row}: {flagged(scores, row)}")


def print_wrong(scores: list[Score], most_errors: int) -> None:
    for score in scores:
        if score.is_right:
            continue
        errors = score.verdict.errors
        if score.verdict.refusal:
            print(f"refused {score.name}: {score.verdict.refusal[:300]}")
        elif not errors:
            print(f"missed ({score.run.outcome}) {score.name}: {score.run.reason[:200]}")
        else:
            print(f"{'false errors' if score.run.kind == 'none' else 'survived'} {score.name}: {len(errors)}")
            for error in errors[:most_errors]:
                print(f"    {error[:240]}")
    print(end="", flush=True)
