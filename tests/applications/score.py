"""Asks `classproof check` about each recorded deployment, and compares its verdicts with what the JVM did."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from records import Record, Run

# What `check` is told: nothing, the good deployment, or what the good run loaded.
Mode = Literal["plain", "against", "seen"]


@dataclass(frozen=True)
class Verdict:
    # For a changed deployment, only those that the good one does not have.
    errors: list[str]
    # Why it gave no judgement, which is never counted as a catch.
    refusal: str = ""


@dataclass(frozen=True)
class Score:
    record: Record
    run: Run
    verdict: Verdict

    @property
    def name(self) -> str:
        return f"{self.record.application.name}/{self.run.name}"

    @property
    def is_right(self) -> bool:
        return not self.verdict.refusal and bool(self.verdict.errors) == (self.run.outcome != "works")


def options(mode: Mode, record: Record) -> list[str]:
    match mode:
        case "plain":
            return []
        case "against":
            return ["--against", record.good.deployment.path, "--against-jdk", record.good.jdk]
        case "seen":
            return ["--seen", str(record.class_load_log)]


def check(binary: Path, run: Run, extra: list[str]) -> Verdict:
    command = [str(binary), "check", "--format", "json", "--jdk", run.jdk, *extra, *run.deployment.arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        return Verdict([], f"exit status {done.returncode}: {done.stderr.strip()}")
    errors = [finding for finding in json.loads(done.stdout)["findings"] if finding["severity"] == "error"]
    assert bool(errors) == (done.returncode == 1), f"the exit status and the report disagree: {command}"
    return Verdict([f"{each['class']}.{each.get('method', '')} [{each['rule']}] {each['cause']}" for each in errors])


def score(binary: Path, mode: Mode, record: Record, changed: list[Run]) -> list[Score]:
    """Where the good deployment has errors, a baseline accepts them, as a team's would."""
    extra = options(mode, record)
    good = check(binary, record.good, extra)
    with tempfile.TemporaryDirectory() as scratch:
        if good.errors and changed:
            baseline = str(Path(scratch, "baseline.toml"))
            check(binary, record.good, [*extra, "--write-baseline", baseline])
            extra += ["--baseline", baseline]
        scores = [Score(record, run, check(binary, run, extra)) for run in changed]
    return [Score(record, record.good, good), *scores]
