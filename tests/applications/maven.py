"""Resolves dependencies. Each request is a module of one reactor, so Maven starts once for all of them."""

import hashlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
NOTHING_ELSE = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"


@dataclass(frozen=True)
class Jar:
    # As group:artifact.
    library: str
    version: str
    path: Path

    @property
    def group(self) -> str:
        return self.library.split(":")[0]

    @property
    def artifact(self) -> str:
        return self.library.split(":")[1]


@dataclass(frozen=True)
class Request:
    dependencies: tuple[str, ...]
    boms: tuple[str, ...] = ()
    transitive: bool = True


@dataclass(frozen=True)
class Resolution:
    # In the order of the class path.
    jars: list[Jar]
    direct: list[str]
    needs: dict[str, set[str]]

    def excluding(self, excluded: str) -> list[Jar]:
        """What is left when a library is excluded, and with it all that only it brings in."""
        kept: set[str] = set()
        pending = list(self.direct)
        while pending:
            library = pending.pop()
            if library != excluded and library not in kept:
                kept.add(library)
                pending.extend(self.needs.get(library, ()))
        return [jar for jar in self.jars if jar.library in kept]


def alone(coordinates: str) -> Request:
    return Request((coordinates,), transitive=False)


def dependency(coordinates: str, extra: str) -> str:
    tags = zip(("groupId", "artifactId", "version", "type"), coordinates.split(":"))
    return "<dependency>" + "".join(f"<{tag}>{text}</{tag}>" for tag, text in tags) + extra + "</dependency>"


def pom(name: str, body: str, packaging: str = "pom") -> str:
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>workload</groupId>"
        f"<artifactId>{name}</artifactId><version>1</version><packaging>{packaging}</packaging>{body}</project>"
    )


def module_body(request: Request) -> str:
    boms = "".join(dependency(bom, "<type>pom</type><scope>import</scope>") for bom in request.boms)
    extra = "" if request.transitive else NOTHING_ELSE
    dependencies = "".join(dependency(each, extra) for each in request.dependencies)
    return (
        f"<dependencyManagement><dependencies>{boms}</dependencies></dependencyManagement>"
        f"<dependencies>{dependencies}</dependencies>"
    )


def library_of(node: dict[str, Any]) -> str:
    return f"{node['groupId']}:{node['artifactId']}"


class Maven:
    def __init__(self, cache: Path) -> None:
        self.repository = cache / "repository"
        self.answers = cache / "resolved"
        self.log = cache / "maven.log"
        self.answers.mkdir(parents=True, exist_ok=True)

    def fetch(self, requests: Iterable[Request]) -> None:
        """Resolves those that have not been tried before. One that fails does not stop the others."""
        new = {request for request in requests if not self.module(request).exists()}
        if not new:
            return
        with tempfile.TemporaryDirectory(dir=self.answers) as scratch:
            names = [self.module(request).name for request in new]
            for name, request in zip(names, new):
                Path(scratch, name).mkdir()
                Path(scratch, name, "pom.xml").write_text(pom(name, module_body(request)))
            modules = "".join(f"<module>{name}</module>" for name in names)
            Path(scratch, "pom.xml").write_text(pom("all", f"<modules>{modules}</modules>"))
            self.start(Path(scratch))
            if not Path(scratch, "tree.json").exists():
                raise SystemExit(f"Maven failed: see {self.log}")
            for name in names:
                Path(scratch, name).rename(self.answers / name)

    def start(self, project: Path) -> None:
        goals = ["--fail-never", "--threads=4"]
        goals += [f"{PLUGIN}:build-classpath", "-DincludeScope=runtime", "-Dmdep.outputFile=class-path"]
        goals += [f"{PLUGIN}:tree", "-Dverbose", "-DoutputType=json", "-DoutputFile=tree.json"]
        self.run(project, goals)

    def run(self, project: Path, arguments: list[str], jdk: Path | None = None) -> None:
        command = ["mvn", "--batch-mode", "--no-transfer-progress", f"-Dmaven.repo.local={self.repository}", *arguments]
        environment = {"MAVEN_OPTS": " ".join(QUICK_START), **os.environ} | ({"JAVA_HOME": str(jdk)} if jdk else {})
        with self.log.open("w") as log:
            subprocess.run(command, cwd=project, env=environment, stdout=log, stderr=log, check=False)

    def module(self, request: Request) -> Path:
        return self.answers / f"m{hashlib.sha256(module_body(request).encode()).hexdigest()[:16]}"

    def has(self, request: Request) -> bool:
        return (self.module(request) / "tree.json").exists()

    def resolution(self, request: Request) -> Resolution:
        module = self.module(request)
        if not self.has(request):
            raise SystemExit(f"Maven could not resolve {request.dependencies}: see {self.log}, then delete {module}")
        paths = [Path(path) for path in (module / "class-path").read_text().split(os.pathsep)]
        direct = json.loads((module / "tree.json").read_text())["children"]
        needs: dict[str, set[str]] = {}
        pending = list(direct)
        while pending:
            node = pending.pop()
            children = node.get("children", [])
            needs.setdefault(library_of(node), set()).update(map(library_of, children))
            pending.extend(children)
        jars = [self.jar(path) for path in paths if path.suffix in (".jar", ".zip")]
        return Resolution(jars, [library_of(node) for node in direct], needs)

    def jar(self, path: Path) -> Jar:
        *group, artifact, version, _ = path.relative_to(self.repository).parts
        return Jar(f"{'.'.join(group)}:{artifact}", version, path)
