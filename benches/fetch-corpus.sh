#!/usr/bin/env bash
# Fills a folder (by default target/corpus) with the jars of some Debian packages, without installing them.
# They hold the output of the Java, Scala, Kotlin, Groovy, Clojure and Python compilers. Run `apt-get update` first.
set -euo pipefail

packages=(
    groovy junit4 jython kotlin scala scala-library
    libasm-java libbcprov-java libbyte-buddy-java libclojure-java libcommons-lang3-java
    libcore-specs-alpha-clojure libeclipse-jdt-core-java libeclipse-osgi-java libguava-java libh2-java
    libjackson2-annotations-java libjackson2-core-java libjackson2-databind-java libjetty9-java liblucene8-java
    libnetty-java librhino-java libspec-alpha-clojure libspring-core-java libtomcat10-java
)

corpus=$(realpath -m "${1:-$(dirname "$0")/../target/corpus}")
downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT
# apt downloads as a user of its own.
chmod a+rwx "$downloads"
cd "$downloads"

apt-get download -qq "${packages[@]}"
for package in *.deb; do
    dpkg-deb --extract "$package" unpacked
done

mkdir -p "$corpus"
find unpacked -type f -name '*.jar' -print0 | sort -z | xargs -0 -I {} cp {} "$corpus"
echo "$corpus holds $(find "$corpus" -name '*.jar' | wc -l) jars"
