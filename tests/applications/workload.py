"""Compiles an application's own code into app.jar."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from zipfile import ZipFile

from catalogue import Application
from maven import QUICK_START

# For each suffix, the compiler's main class and its options.
COMPILERS = {
    ".kt": ["org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib", "-no-reflect", "-jvm-target", "11"],
    ".scala": ["scala.tools.nsc.Main"],
    ".groovy": ["org.codehaus.groovy.tools.FileSystemCompiler"],
}


def class_path(jars: list[Path]) -> str:
    return os.pathsep.join(map(str, jars))


def compile_into(target: Path, application: Application, jdk: Path, jars: list[Path], compiler: list[Path]) -> None:
    sources = [path for path in sorted(application.folder.iterdir()) if path.suffix in (".java", *COMPILERS)]
    with tempfile.TemporaryDirectory() as classes:
        if sources:
            command = compiler_command(application, jdk, sources[0].suffix, compiler)
            subprocess.run([*command, "-cp", class_path(jars), "-d", classes, *map(str, sources)], check=True)
        if (application.folder / "resources").exists():
            shutil.copytree(application.folder / "resources", classes, dirs_exist_ok=True)
        with ZipFile(target, "w") as jar:
            for path in sorted(Path(classes).rglob("*")):
                jar.write(path, path.relative_to(classes))


def compiler_command(application: Application, jdk: Path, suffix: str, compiler: list[Path]) -> list[str]:
    if suffix in COMPILERS:
        return [str(jdk / "bin/java"), *QUICK_START, "-cp", class_path(compiler), *COMPILERS[suffix]]
    # `classfile` and `path` are about the libraries' jars, not the workload.
    options = ["-Xlint:all,-classfile,-path", "-Werror", "-parameters", "-g"]
    options += ["-Xlint:-processing", "-processorpath", class_path(compiler)] if compiler else ["-proc:none"]
    quick = [f"-J{option}" for option in QUICK_START]
    return [str(jdk / "bin/javac"), *quick, *options, "--release", str(application.release)]
