#!/usr/bin/env bash
# Prints src/outcome/dialect/identifiers.txt, given the home of each release of `Dialect::RELEASES`, oldest first.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
"$1/bin/javac" -Xlint:all -Werror -d "$work" "$(dirname "$0")/Identifiers.java"
columns=()
for home in "$@"; do
    columns+=("$work/${#columns[@]}")
    "$home/bin/java" -cp "$work" Identifiers >"${columns[-1]}"
done
paste -d '\0' "${columns[@]}" | awk '$0 != last { printf "%X:%s%s", NR - 1, $0, ++n % 10 ? " " : "\n"; last = $0 } END { print "" }'
