"""The applications. Each is a folder of javasrc/applications that holds:

application.toml   the fields of `Application`, other than its name
*.java             the workload; or *.kt, *.scala or *.groovy
resources/         what goes into the application's jar beside its classes
files/             what the workload finds in its working folder
web/               what goes into a WAR beside its classes and jars
"""

import hashlib
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "javasrc" / "applications"

Layout = Literal["class-path", "manifest", "shaded", "spring-boot", "tomcat", "bundles", "quarkus"]

# The JDK on which an application works, unless it is compiled for a later one.
HOME_RELEASE = 17


@dataclass(frozen=True)
class Application:
    name: str
    kind: str
    # As group:artifact:version. The version may be left to a BOM.
    dependencies: list[str]
    boms: list[str] = field(default_factory=list)
    layout: Layout = "class-path"
    # The launcher that goes at the top of a Spring Boot jar, the container that the main class starts, or the plug-in
    # that builds a fast-jar.
    loader: str | None = None
    # The compiler of a workload that is not in Java.
    compiler: str | None = None
    # Annotation processors.
    processors: list[str] = field(default_factory=list)
    # For `javac --release`.
    release: int = 11
    main: str = "workload.Main"
    arguments: list[str] = field(default_factory=list)
    # A run works if it prints this and exits with 0.
    prints: str = "workload done"
    # Not looked at while `check` is developed, so that its figures stand for unseen applications.
    kept_aside: bool = False

    @property
    def folder(self) -> Path:
        return SOURCES / self.name

    @property
    def home_release(self) -> int:
        return max(self.release, HOME_RELEASE)

    def digest(self) -> str:
        """Changes when the application does, which makes its records stale."""
        digest = hashlib.sha256()
        for path in sorted(self.folder.rglob("*")):
            if path.is_file():
                digest.update(path.read_bytes())
        return digest.hexdigest()


def applications() -> list[Application]:
    return [
        Application(name=path.parent.name, **tomllib.loads(path.read_text()))
        for path in sorted(SOURCES.glob("*/application.toml"))
    ]
