# Finds or installs what the checks need. What Debian lacks comes from conda-forge, into a cache of the user's.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/classproof-ci

install_tools() {
    apt-get update -qq
    command -v c++ > /dev/null || apt-get install -y -qq g++
    cargo fuzz --version > /dev/null 2>&1 || cargo install --locked cargo-fuzz
}

# Prints the folder that holds a package of conda-forge.
conda_package() {
    local folder=$cache/${1/=/-}
    if [ ! -e "$folder/.complete" ]; then
        command -v micromamba > /dev/null || { echo "Install micromamba, which fetches $1." >&2; return 2; }
        rm -rf "$folder"
        micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$1" >&2 || return 2
        touch "$folder/.complete"
    fi
    echo "$folder"
}

# Prints the home of a JDK of this release.
jdk() {
    local home
    for home in /usr/lib/jvm/*; do
        if [ -x "$home/bin/javac" ] && grep -qsE "^JAVA_VERSION=\"(1\.)?$1[.\"]" "$home/release"; then
            echo "$home"
            return
        fi
    done
    home=$(conda_package "openjdk=$1") || return 2
    if [ -d "$home/lib/jvm" ]; then echo "$home/lib/jvm"; else echo "$home"; fi
}
