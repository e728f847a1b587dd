"""Lays an application and its libraries out as a build does."""

import os
import re
import shutil
from dataclasses import dataclass, field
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
    # For what runs in a container: the arguments of `java` that start it, and those that tell `check` of it.
    container: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)

    @property
    def arguments(self) -> list[str]:
        """Those of `check`."""
        if self.container:
            return [*self.options, self.path]
        return ["-cp", self.path, self.main] if self.main else ["-jar", self.path]

    @property
    def java_arguments(self) -> list[str]:
        return [*self.container, self.path] if self.container else self.arguments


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
        case "tomcat":
            assert loader, f"{application.name} names no Tomcat"
            return lay_out_war(folder, application, own, jars, tomcat_home(loader))
        case "bundles":
            assert loader, f"{application.name} names no OSGi framework"
            link_into(folder / "bundles", [*jars, own])
            container = ["-cp", os.pathsep.join(map(str, [loader, starter(folder, application.main, own)]))]
            return Deployment(str(folder / "bundles"), None, [*container, application.main], ["-cp", str(loader)])
    return Deployment(str(target))


def starter(folder: Path, main: str, own: Path) -> Path:
    """A jar with only the main class, which starts a container from outside it."""
    name = main.replace(".", "/") + ".class"
    write_archive(folder / "starter.jar", {name: entries(own)[name]})
    return folder / "starter.jar"


def lay_out_war(folder: Path, application: Application, own: Path, jars: list[Path], home: Path) -> Deployment:
    main, web = application.main, application.folder / "web"
    outside = starter(folder, main, own)
    contents = {f"WEB-INF/classes/{name}": data for name, data in entries(own).items() if name not in entries(outside)}
    contents |= {path.relative_to(web).as_posix(): path.read_bytes() for path in web.rglob("*") if path.is_file()}
    write_archive(folder / "app.war", contents | {f"WEB-INF/lib/{jar.name}": jar.read_bytes() for jar in jars})
    class_path = os.pathsep.join(map(str, [outside, home / "bin/bootstrap.jar", home / "bin/tomcat-juli.jar"]))
    container = [f"-Dcatalina.home={home}", "-cp", class_path, main]
    return Deployment(str(folder / "app.war"), None, container, ["--tomcat", str(home)])


def tomcat_home(distribution: Path) -> Path:
    home = distribution.with_name(f"apache-{distribution.stem}")
    if not home.exists():
        with ZipFile(distribution) as archive:
            archive.extractall(distribution.parent)
    return home


def provided(application: Application, loader: Path) -> list[Path]:
    """What a container gives the application to compile against."""
    match application.layout:
        case "tomcat":
            return sorted(tomcat_home(loader).glob("*/*.jar"))
        case "bundles":
            return [loader]
    return []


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
    # It moved to another package in 3.2.
    launcher = next(name for name in contents if name.endswith("/JarLauncher.class"))
    attributes = {
        "Main-Class": launcher.removesuffix(".class").replace("/", "."),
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
