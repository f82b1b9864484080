#!/usr/bin/env bash
# package.sh BUILD OUT: packs BUILD as a conda package under OUT, and prints the file's path. ./dev package runs this in
# the environment that made the build, with rattler-build on PATH.
set -euo pipefail
shopt -s inherit_errexit

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$1
out=$2
binaries=("$build/bin/evenhand" "$build"/lib/evenhand/*.so)

# The file of each library that a binary itself links.
linked_libraries() {
  local binary
  for binary in "${binaries[@]}"; do
    "$(c++ -print-prog-name=readelf)" --dynamic "$binary" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' >"$work/needed"
    env -u LD_LIBRARY_PATH ldd "$binary" | sed -n 's/^\s*\(\S*\) => \(.*\) (0x.*/\1\t\2/p' |
      awk -F '\t' 'NR == FNR { needed[$1]; next } $1 in needed { print $2 }' "$work/needed" -
  done | sort -u
}

# A requirement for each package that owns one of those, at the version that pixi.toml led to. So there is no second
# list of versions to keep.
requirements() {
  local library record
  while IFS= read -r library; do
    [[ $library =~ ^(/usr)?/lib(64)?/ ]] && continue
    if [[ ! $library -ef $CONDA_PREFIX/lib/${library##*/} ]]; then
      echo "error: the build links $library, which no package of pixi.toml holds." >&2
      return 1
    fi
    record=$(grep -l "\"lib/${library##*/}\"" "$CONDA_PREFIX"/conda-meta/*.json | head -n 1)
    [[ $(basename "$record" .json) =~ ^(.*)-([^-]*)-((cpu_[a-z]*)_)?[^-]*$ ]]
    case ${BASH_REMATCH[1]} in
      libgcc | libstdcxx) echo "${BASH_REMATCH[1]} >=${BASH_REMATCH[2]}" ;;
      *) echo "${BASH_REMATCH[1]} ==${BASH_REMATCH[2]}${BASH_REMATCH[4]:+ ${BASH_REMATCH[4]}*}" ;;
    esac
  done < <(linked_libraries)
  basename "$CONDA_PREFIX"/conda-meta/sysroot_linux-64-*.json | sed 's/sysroot_linux-64-\([^-]*\)-.*/__glibc >=\1/'
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
{
  cat "$here/recipe.yaml"
  printf '\nrequirements:\n  run:\n'
  requirements | sort -u | sed 's/^/    - /'
} >"$work/recipe.yaml"

EVENHAND_VERSION=$("$build/bin/evenhand" --version | cut -d ' ' -f 2)
# Installers cache a package by its name, so each build has its own.
EVENHAND_BUILD_STRING=${PIXI_ENVIRONMENT_NAME/default/local}_$(cat "${binaries[@]}" | sha256sum | cut -c 1-8)
EVENHAND_CMAKE=$(command -v cmake)
export EVENHAND_VERSION EVENHAND_BUILD_STRING EVENHAND_CMAKE EVENHAND_BUILD=$build
echo "Packing the build, and testing the package in an environment of its own. The log is $out/package.log" >&2
mkdir -p "$out/linux-64"
# Only the newest is kept: a solver could not tell which of two builds that is.
rm -f "$out"/linux-64/evenhand-*.conda
rattler-build build --recipe "$work/recipe.yaml" --output-dir "$out" --channel conda-forge --no-include-recipe \
  --package-format conda:9 --log-style plain --color never >"$out/package.log" 2>&1 || {
  tail -n 40 "$out/package.log" >&2
  exit 1
}
package=$out/linux-64/evenhand-$EVENHAND_VERSION-$EVENHAND_BUILD_STRING.conda
# rattler-build leaves it readable by its owner alone.
chmod a+r "$package"
echo "$package"
