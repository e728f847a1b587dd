"""What the JVM does with each deployment, kept in the cache as record.json."""

import json
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from catalogue import Application
from changes import Kind
from layouts import Deployment
from maven import QUICK_START

# A failure is "linkage" if the output names such an error, and the good run's does not.
Outcome = Literal["works", "linkage", "other"]

FORMAT = 1
# How long other threads may keep the JVM alive once `main` has thrown.
GRACE = 3
LINKAGE = re.compile(
    r"\b(NoClassDefFoundError|ClassNotFoundException|NoSuchMethodError|NoSuchFieldError|AbstractMethodError"
    r"|IncompatibleClassChangeError|IllegalAccessError|InstantiationError|VerifyError|ClassFormatError|LinkageError"
    r"|UnsupportedClassVersionError|BootstrapMethodError|ClassCircularityError|TypeNotPresentException)\b.*"
)
THROWN = re.compile(r"[\w.$]+(Exception|Error)(: .*|$)", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    name: str
    kind: Kind
    jdk: str
    deployment: Deployment
    outcome: Outcome
    # The line of the output that says why it failed.
    reason: str


@dataclass
class Record:
    application: Application
    folder: Path
    # The good run comes first.
    runs: list[Run]

    @classmethod
    def read(cls, cache: Path, application: Application) -> Self:
        """It is empty if there is none, or if the application has changed since."""
        record = cls(application, cache / application.name, [])
        if record.file.exists():
            stored = json.loads(record.file.read_text())
            if (stored["version"], stored["digest"]) == (FORMAT, application.digest()):
                record.runs = [Run(**run | {"deployment": Deployment(**run["deployment"])}) for run in stored["runs"]]
        return record

    @property
    def file(self) -> Path:
        return self.folder / "record.json"

    @property
    def good(self) -> Run:
        return self.runs[0]

    @property
    def class_load_log(self) -> Path:
        return self.folder / "good" / "class-load.log"

    def add(self, run: Run) -> None:
        self.runs.append(run)
        stored = {"version": FORMAT, "digest": self.application.digest(), "runs": [asdict(run) for run in self.runs]}
        scratch = self.file.with_suffix(".new")
        scratch.write_text(json.dumps(stored, indent=1))
        scratch.replace(self.file)

    def observe(self, name: str, kind: Kind, jdk: Path, deployment: Deployment, time_limit: int) -> Run:
        """Runs the workload. Its folder gets the output, and `launch`, the argument file for `check`."""
        folder = self.folder / name
        (folder / "launch").write_text("".join(f'"{argument}"\n' for argument in deployment.arguments))
        logging = [f'-Xlog:class+load:file="{self.class_load_log}"'] if kind == "none" else []
        arguments = [*deployment.java_arguments, *self.application.arguments]
        command = [str(jdk / "bin/java"), *QUICK_START, *logging, *arguments]
        with tempfile.TemporaryDirectory() as working:
            if (self.application.folder / "files").exists():
                shutil.copytree(self.application.folder / "files", working, dirs_exist_ok=True)
            status = execute(command, Path(working), folder / "output", time_limit)
        output = text_of(folder / "output")
        if status == 0 and self.application.prints in output:
            return Run(name, kind, str(jdk), deployment, "works", "")
        outcome, reason = why_it_failed(output, text_of(self.folder / "good" / "output"))
        return Run(name, kind, str(jdk), deployment, outcome, reason or f"exit status {status}")


def text_of(path: Path) -> str:
    return path.read_text(errors="replace")


def execute(command: list[str], working: Path, output: Path, time_limit: int) -> int:
    deadline = time.monotonic() + time_limit
    with output.open("w") as file:
        with subprocess.Popen(command, cwd=working, stdin=subprocess.DEVNULL, stdout=file, stderr=file) as process:
            while process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.2)
                if 'Exception in thread "main"' in text_of(output):
                    deadline = min(deadline, time.monotonic() + GRACE)
            process.kill()
    return process.returncode


def why_it_failed(output: str, good_output: str) -> tuple[Outcome, str]:
    for found in LINKAGE.finditer(output):
        if found[0] not in good_output:
            return "linkage", found[0]
    # The root cause is printed last.
    thrown = [found[0] for found in THROWN.finditer(output)]
    return "other", thrown[-1] if thrown else ""
