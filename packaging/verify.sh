#!/usr/bin/env bash
# verify.sh [FOLDER]: the check to make before a release. It clones this repository's last commit, installs that with
# ./dev install and again from the package, moves the clone away, and uses both as an ordinary user.
# It takes a whole build and a 310 MB model, so CI does not run it. A FOLDER from an earlier check keeps its build.
set -euo pipefail

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(realpath -m "${1:-$(mktemp -d)}")
clone=$work/clone
mkdir -p "$work"
chmod 755 "$work"

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

[[ ! -d $work/moved ]] || mv "$work/moved" "$clone"
[[ -d $clone ]] || git clone --quiet "file://$repository" "$clone"
git -C "$clone" fetch --quiet "file://$repository" HEAD
git -C "$clone" checkout --quiet --detach FETCH_HEAD

rm -rf "$work/from-clone" "$work/from-package"
mkdir -p "$work/from-clone/lib" "$work/from-package/manifests"
echo "another program's" >"$work/from-clone/lib/libz.so.1"
"$clone/dev" install "$work/from-clone"
[[ $(ls "$work/from-clone/lib") == libz.so.1 ]] || fail "./dev install wrote among other programs' libraries"

cp "$clone"/dist/linux-64/evenhand-*.conda "$work/from-package"
echo "version = 1" >"$work/from-package/manifests/pixi-global.toml"
PIXI_HOME=$work/from-package PATH=$PATH:$clone/.tools/bin \
  pixi global install --channel conda-forge --path "$work"/from-package/evenhand-*.conda
mv "$clone" "$work/moved"

# A bare environment, but for what downloads need. Root becomes nobody.
home=$work/home
mkdir -p "$home"
as_user=(env -i "HOME=$home" PATH=/usr/bin:/bin)
for name in $(compgen -e | grep -iE '^(HF_(ENDPOINT|HUB_.*(TIMEOUT|XET))|(https?|no)_proxy|SSL_CERT_.*|CURL_CA_BUNDLE)$'); do
  as_user+=("$name=${!name}")
done
if [[ $EUID -eq 0 ]]; then
  chown nobody "$home"
  as_user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "${as_user[@]}")
fi
cd "$home"

server=
trap '[[ -z $server ]] || kill "$server"' EXIT
for way in from-clone from-package; do
  echo "== $way"
  evenhand=("${as_user[@]}" "$work/$way/bin/evenhand" --store "$way")
  rm -rf "${home:?}/$way" "$way.html" "$way.parquet"
  "${evenhand[@]}" doctor
  "${evenhand[@]}" audit hf:google/flan-t5-small --suite fresh --sample 32 --name small --out "$way.html" --json >"$work/audit.json"
  grep -q '"asked": 32' "$work/audit.json" || fail "the model was not asked"
  grep -q '<svg' "$way.html" || fail "the report has no plot"
  [[ $(stat -c %u "$way.html") -ne 0 ]] || fail "it ran as root"
  "${evenhand[@]}" export small --out "$way.parquet"

  "${evenhand[@]}" serve --port 0 --arena hf:google/flan-t5-small >"$work/serve.log" 2>&1 &
  server=$!
  for _ in {1..100}; do
    url=$(grep -m 1 -oE 'http://127\.0\.0\.1:[0-9]+' "$work/serve.log") && break
    sleep 0.2
  done
  for path in "" app.js api/leaderboard; do
    curl --fail --silent --show-error --noproxy '*' --output /dev/null "$url/$path" || fail "the playground lacks /$path"
  done
  kill "$server"
  wait "$server" || true
  server=
done
echo "Both installations work. Delete $work when you are done with it."
