"""Holds the report on an unpacked Spring Boot jar against the report on the jar."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from records import Run


def report(binary: Path, run: Run, path: str) -> dict[str, Any]:
    """With every location written as a path under `APP`."""
    command = [str(binary), "check", "--format", "json", "--jdk", run.jdk, path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), f"{command}: {done.stderr}"
    found: dict[str, Any] = json.loads(done.stdout.replace(path, "APP").replace("!/", "/"))
    return found


def differences(binary: Path, run: Run) -> list[str]:
    """The keys under which the two reports differ."""
    with tempfile.TemporaryDirectory() as scratch, ZipFile(run.deployment.path) as jar:
        folder = Path(scratch, Path(run.deployment.path).name)
        jar.extractall(folder)
        packed, unpacked = report(binary, run, run.deployment.path), report(binary, run, str(folder))
    return [key for key in packed | unpacked if packed.get(key) != unpacked.get(key)]
