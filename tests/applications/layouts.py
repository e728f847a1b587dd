"""Lays an application and its libraries out as a build does."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from catalogue import Application

MANIFEST = "META-INF/MANIFEST.MF"
SERVICES = "META-INF/services/"
# What a shaded jar must leave out in order to run.
NOT_SHADED = re.compile(r"META-INF/(MANIFEST\.MF|INDEX\.LIST|[^/]+\.(SF|DSA|RSA|EC))|(.*/)?module-info\.class")


@dataclass(frozen=True)
class Deployment:
    # A class path, or one jar.
    path: str
    # None if the jar's manifest names it.
    main: str | None = None

    @property
    def arguments(self) -> list[str]:
        return ["-cp", self.path, self.main] if self.main else ["-jar", self.path]


def lay_out(folder: Path, application: Application, own: Path, jars: list[Path], loader: Path | None) -> Deployment:
    target = folder / "app.jar"
    match application.layout:
        case "class-path":
            shutil.copy(own, target)
            first = [target] if entries(own) else []
            return Deployment(os.pathsep.join(map(str, first + link_into(folder / "lib", jars))), application.main)
        case "manifest":
            class_path = " ".join(f"lib/{jar.name}" for jar in link_into(folder / "lib", jars))
            write_jar(target, {"Main-Class": application.main, "Class-Path": class_path}, entries(own))
        case "shaded":
            write_jar(target, {"Main-Class": application.main, "Multi-Release": "true"}, merged([own, *jars]))
        case "spring-boot":
            assert loader, f"{application.name} names no loader"
            write_boot_jar(target, application.main, own, jars, loader)
    return Deployment(str(target))


def link_into(folder: Path, jars: list[Path]) -> list[Path]:
    folder.mkdir()
    for jar in jars:
        (folder / jar.name).hardlink_to(jar)
    return [folder / jar.name for jar in jars]


def entries(jar: Path) -> dict[str, bytes]:
    with ZipFile(jar) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def merged(jars: list[Path]) -> dict[str, bytes]:
    """The first entry of each name wins, and lists of service providers are joined."""
    contents: dict[str, bytes] = {}
    for jar in jars:
        for name, data in entries(jar).items():
            if name not in contents and not NOT_SHADED.fullmatch(name):
                contents[name] = data
            elif name.startswith(SERVICES) and data:
                contents[name] += b"\n" + data
    return contents


def write_boot_jar(target: Path, main: str, own: Path, jars: list[Path], loader: Path) -> None:
    contents = {name: data for name, data in entries(loader).items() if name.startswith(("org/", SERVICES))}
    contents |= {"BOOT-INF/": b"", "BOOT-INF/classes/": b"", "BOOT-INF/lib/": b""}
    contents |= {f"BOOT-INF/classes/{name}": data for name, data in entries(own).items()}
    contents |= {f"BOOT-INF/lib/{jar.name}": jar.read_bytes() for jar in jars}
    contents["BOOT-INF/classpath.idx"] = "".join(f'- "BOOT-INF/lib/{jar.name}"\n' for jar in jars).encode()
    attributes = {
        "Main-Class": "org.springframework.boot.loader.launch.JarLauncher",
        "Start-Class": main,
        "Spring-Boot-Classes": "BOOT-INF/classes/",
        "Spring-Boot-Lib": "BOOT-INF/lib/",
        "Spring-Boot-Classpath-Index": "BOOT-INF/classpath.idx",
    }
    write_jar(target, attributes, contents)


def write_jar(target: Path, attributes: dict[str, str], contents: dict[str, bytes]) -> None:
    lines = [f"{name}: {value}" for name, value in {"Manifest-Version": "1.0", **attributes}.items()]
    # A manifest's lines have at most 72 bytes, and go on after a space.
    manifest = "".join("\r\n ".join(re.findall(".{1,70}", line)) + "\r\n" for line in lines)
    write_archive(target, {MANIFEST: manifest.encode(), **contents})


def write_archive(target: Path, contents: dict[str, bytes]) -> None:
    with ZipFile(target, "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
