"""Builds the applications, changes them, and runs what has not been run yet."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import quarkus
from catalogue import Application
from changes import Change, Kind, draw, every_change, unchanged
from layouts import Deployment, lay_out, provided
from maven import Jar, Maven, Request
from minimise import minimise
from records import Record
from workload import compile_into


def release_of(jdk: Path) -> int:
    banner = subprocess.run([jdk / "bin/java", "-version"], capture_output=True, text=True, check=True).stderr
    found = re.search(r'version "(?:1\.)?(\d+)', banner)
    if not found:
        raise SystemExit(f"{jdk} names no version")
    return int(found[1])


def libraries(application: Application) -> Request:
    return Request(tuple(application.dependencies), tuple(application.boms))


def compiler(application: Application) -> Request | None:
    """The compiler of another language, or the annotation processors."""
    if application.processors:
        return Request(tuple(application.processors), tuple(application.boms))
    return Request((application.compiler,)) if application.compiler else None


def loader(application: Application) -> Request | None:
    return Request((application.loader,)) if application.loader and application.layout != "quarkus" else None


def tools(application: Application) -> list[Request]:
    return [tool for tool in (loader(application), compiler(application)) if tool]


@dataclass(frozen=True)
class Recorder:
    cache: Path
    maven: Maven
    jdks: dict[int, Path]
    # None takes every change.
    seed: int | None
    # Empty takes every kind.
    kinds: list[Kind]
    # In seconds.
    time_limit: int

    def record_all(self, applications: list[Application]) -> bool:
        """Whether each of them works when it is left alone."""
        self.maven.fetch(request for each in applications for request in (libraries(each), *tools(each)))
        plans = [(application, self.changes(application)) for application in applications]
        wanted = [jar for _, changes in plans for change in changes for jar in change.jars]
        self.maven.fetch(jar for jar in wanted if isinstance(jar, Request))
        return all([self.record(application, changes) for application, changes in plans])

    def changes(self, application: Application) -> list[Change]:
        resolution = self.maven.resolution(libraries(application))
        changes = every_change(application, resolution, sorted(self.jdks))
        changes = [change for change in changes if not self.kinds or change.kind in self.kinds]
        if self.seed is not None:
            changes = draw(changes, f"{self.seed} {application.name}")
        return [unchanged(resolution), *changes]

    def record(self, application: Application, changes: list[Change]) -> bool:
        record = Record.read(self.cache, application)
        if not record.runs:
            self.compile(record)
        done = {run.name for run in record.runs}
        for change in changes:
            # Not every artifact of a group was published in every version.
            is_published = all(self.maven.has(jar) for jar in change.jars if isinstance(jar, Request))
            if change.name in done or not is_published:
                continue
            jdk = self.jdks[change.release or application.home_release]
            run = record.observe(change.name, change.kind, jdk, self.deploy(record, change), self.time_limit)
            if change.kind == "none" and run.outcome != "works":
                print(f"{application.name} does not work: see {record.folder}/good/output", flush=True)
                return False
            record.add(run)
            detail = "" if application.kept_aside else f": {run.outcome} {run.reason[:120]}"
            print(f"{application.name}/{run.name}{detail}", flush=True)
        return True

    def compile(self, record: Record) -> None:
        application = record.application
        empty(record.folder)
        jars = [jar.path for jar in self.maven.resolution(libraries(application)).jars]
        if request := loader(application):
            jars += provided(application, self.path_of(request))
        tools = [jar.path for jar in self.maven.resolution(request).jars] if (request := compiler(application)) else []
        own, jdk = record.folder / "own.jar", self.jdks[application.home_release]
        compile_into(own, application, jdk, jars, tools)
        if application.layout == "quarkus":
            quarkus.build(record.folder / "built", application, own, self.maven, jdk)

    def deploy(self, record: Record, change: Change) -> Deployment:
        application, own, folder = record.application, record.folder / "own.jar", record.folder / change.name
        empty(folder)
        if application.layout == "quarkus":
            lost = [jar for jar in self.maven.resolution(libraries(application)).jars if jar not in change.jars]
            quarkus.copy_without(record.folder / "built", folder / "app", [f"{jar.group}.{jar.path.name}" for jar in lost])
            return Deployment(str(folder / "app/quarkus-run.jar"))
        jars = [self.path_of(jar) for jar in change.jars]
        launcher = self.path_of(request) if (request := loader(application)) else None
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            if change.kind == "minimise":
                jars = minimise(Path(scratch), own, application.main, jars, change.keep_providers)
            return lay_out(folder, application, own, jars, launcher)

    def path_of(self, jar: Jar | Request) -> Path:
        return jar.path if isinstance(jar, Jar) else self.maven.resolution(jar).jars[0].path


def empty(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
