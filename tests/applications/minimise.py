"""Drops the classes that the application's own do not lead to, as a build's minimiser does."""

import re
from collections.abc import Iterator
from pathlib import Path

from layouts import SERVICES, entries, write_archive

UTF8, LONG, DOUBLE = 1, 5, 6
# The bytes that follow each other tag of the constant pool (JVMS 4.4).
SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}
CLASS_ENTRY = re.compile(r"(?:META-INF/versions/\d+/)?(.+)\.class")
IN_DESCRIPTOR = re.compile(r"L([^;<]+)[;<]")
SIGNATURE_FILE = re.compile(r"META-INF/[^/]+\.(SF|DSA|RSA|EC)")


def texts(class_file: bytes) -> Iterator[str]:
    slots, at = int.from_bytes(class_file[8:10]) - 1, 10
    while slots > 0:
        tag = class_file[at]
        if tag == UTF8:
            end = at + 3 + int.from_bytes(class_file[at + 1 : at + 3])
            yield class_file[at + 3 : end].decode(errors="replace")
            at = end
        else:
            at += 1 + SIZES[tag]
        slots -= 2 if tag in (LONG, DOUBLE) else 1


def providers(listing: bytes) -> list[str]:
    return [line.split("#")[0].strip().replace(".", "/") for line in listing.decode(errors="replace").splitlines()]


def reached(contents: list[dict[str, bytes]], roots: list[str], keep_providers: bool) -> set[str]:
    classes: dict[str, list[bytes]] = {}
    services: dict[str, list[str]] = {}
    for archive in contents:
        for name, data in archive.items():
            if found := CLASS_ENTRY.fullmatch(name):
                classes.setdefault(found[1], []).append(data)
            elif keep_providers and name.startswith(SERVICES):
                services.setdefault(name.removeprefix(SERVICES).replace(".", "/"), []).extend(providers(data))
    # A service of the JDK may be asked for by the JDK.
    pending = roots + [service for service in services if service not in classes]
    seen: set[str] = set()
    while pending:
        name = pending.pop()
        if name in seen:
            continue
        seen.add(name)
        pending += services.get(name, [])
        for class_file in classes.get(name, []):
            for text in texts(class_file):
                pending += [each for each in (text, *IN_DESCRIPTOR.findall(text)) if each in classes]
    return seen


def minimise(folder: Path, own: Path, main: str, jars: list[Path], keep_providers: bool) -> list[Path]:
    """Writes what is left of each jar into `folder`."""
    own_entries, contents = entries(own), [entries(jar) for jar in jars]
    roots = [main.replace(".", "/"), *(name.removesuffix(".class") for name in own_entries)]
    kept = reached([own_entries, *contents], roots, keep_providers)

    def stays(name: str) -> bool:
        found = CLASS_ENTRY.fullmatch(name)
        return found[1] in kept if found else not SIGNATURE_FILE.fullmatch(name)

    for jar, archive in zip(jars, contents):
        write_archive(folder / jar.name, {name: data for name, data in archive.items() if stays(name)})
    return [folder / jar.name for jar in jars]
