"""Has Quarkus's own plug-in build a fast-jar, and takes jars out of that."""

import shutil
import tempfile
from pathlib import Path
from zipfile import ZipFile

from catalogue import Application
from maven import Maven, Request, module_body, pom


def build(target: Path, application: Application, own: Path, maven: Maven, jdk: Path) -> None:
    request = Request(tuple(application.dependencies), tuple(application.boms))
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        (project / "pom.xml").write_text(pom("app", module_body(request), "jar"))
        with ZipFile(own) as jar:
            jar.extractall(project / "target/classes")
        maven.run(project, [f"{application.loader}:build", "-Dquarkus.analytics.disabled=true"], jdk)
        if not (project / "target/quarkus-app").exists():
            raise SystemExit(f"Quarkus did not build {application.name}: see {maven.log}")
        shutil.copytree(project / "target/quarkus-app", target)


def copy_without(built: Path, target: Path, lost: list[str]) -> None:
    """Each of `lost` is a jar's group and its file's name, as Quarkus joins them."""
    shutil.copytree(built, target, ignore=lambda _, names: set(names) & set(lost), copy_function=link)


def link(source: str, target: str) -> None:
    Path(target).hardlink_to(source)
