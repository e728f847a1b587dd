"""The ways in which builds break an application."""

import random
import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from catalogue import Application
from maven import Jar, Request, Resolution, alone

Kind = Literal["none", "lose", "version", "exclude", "minimise", "jdk", "add"]

# How many changes of each kind are drawn for an application.
DRAWN: dict[Kind, int] = {"lose": 7, "version": 6, "exclude": 2, "minimise": 1, "jdk": 2, "add": 1}
# No application uses it.
UNRELATED = "org.apache.commons:commons-numbers-primes:1.1"
VERSIONS: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("versions.toml").read_text())


@dataclass(frozen=True)
class Change:
    kind: Kind
    name: str
    # A request stands for a jar that has yet to be fetched.
    jars: list[Jar | Request]
    # None for the JDK on which the application works.
    release: int | None = None
    # Whether the minimiser knows of META-INF/services.
    keep_providers: bool = False


def unchanged(resolution: Resolution) -> Change:
    return Change("none", "good", [*resolution.jars])


def other_versions(jar: Jar) -> list[str]:
    listed = next((versions for pattern, versions in VERSIONS.items() if fnmatchcase(jar.library, pattern)), [])
    return [version for version in listed if version != jar.version]


def every_change(application: Application, resolution: Resolution, releases: list[int]) -> list[Change]:
    jars = resolution.jars
    changes = [
        Change("minimise", "minimise", [*jars], keep_providers=True),
        Change("minimise", "minimise-without-providers", [*jars]),
        Change("add", "add-unrelated-jar", [*jars, alone(UNRELATED)]),
    ]
    others = [release for release in releases if release != application.home_release]
    changes += [Change("jdk", f"jdk-{release}", [*jars], release) for release in others]
    # The first jar of a tool is the application itself.
    libraries = jars if application.main.startswith("workload.") else jars[1:]
    for jar in libraries:
        changes.append(Change("lose", f"lose-{jar.path.stem}", [each for each in jars if each != jar]))
        left = resolution.excluding(jar.library)
        if jar.library not in resolution.direct and len(left) < len(jars) - 1:
            changes.append(Change("exclude", f"exclude-{jar.path.stem}", [*left]))
        for version in other_versions(jar):
            other = alone(f"{jar.library}:{version}")
            swapped = [other if each == jar else each for each in jars]
            changes.append(Change("version", f"swap-{jar.path.stem}-for-{version}", swapped))
    # Quarkus writes code for the jars that it is built with, so any other change would need a new build.
    return [change for change in changes if application.layout != "quarkus" or change.kind in ("lose", "exclude", "jdk")]


def draw(changes: list[Change], seed: str) -> list[Change]:
    """Each change draws its own lot, so a new candidate displaces at most one other."""
    shuffled = sorted(changes, key=lambda change: random.Random(f"{seed} {change.name}").random())
    drawn: list[Change] = []
    for kind, count in DRAWN.items():
        drawn += [change for change in shuffled if change.kind == kind][:count]
    return drawn
