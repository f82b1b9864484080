#!/usr/bin/env bash
# verify_wheel.sh WHEEL [FOLDER]: the check to make of a wheel before a release. As an ordinary user, in new virtual
# environments, it times the way from nothing to a report, and then audits a local model with the extra.
# PYTHON names the interpreter, which that user must be able to run. The extra is a download of 3 GB and the model one
# of 310 MB, so CI does not run this. A FOLDER from an earlier check keeps both. WITH_LOCAL=0 leaves that part out.
set -euo pipefail

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(realpath -m "${2:-$(mktemp -d)}")
python=${PYTHON:-python3}

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

mkdir -p "$work"
chmod 755 "$work"
wheel=$work/$(basename "$1")
[[ $1 -ef $wheel ]] || install -m 644 "$1" "$wheel"

# A bare environment, but for what downloads need.
home=$work/home
mkdir -p "$home"
as_user=(env -i "HOME=$home" PATH=/usr/bin:/bin PIP_NO_CACHE_DIR=1)
kept='HF_(ENDPOINT|HUB_.*(TIMEOUT|XET))|(https?|no)_proxy|PIP_(CERT|INDEX_URL|.*TIMEOUT|DISABLE.*)|OMP_NUM_THREADS'
for name in $(compgen -e | grep -iE "^($kept)$"); do as_user+=("$name=${!name}"); done
# Root becomes nobody, who sees an empty folder in place of the checkout and of the toolchain, which may be elsewhere.
if [[ $EUID -eq 0 ]]; then
  chown nobody "$home"
  # shellcheck disable=SC2016
  hide='for folder in "$1/.pixi" "$1"; do [ ! -d "$folder" ] || mount -t tmpfs none "$folder" || exit; done; shift; exec "$@"'
  as_user=(unshare --mount sh -c "$hide" sh "$checkout"
    setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "${as_user[@]}")
fi
cd "$home"
rm -rf plain .evenhand ./*.html ./*.parquet

echo "== From nothing to a report, with $("${as_user[@]}" "$python" --version)"
SECONDS=0
"${as_user[@]}" "$python" -m venv plain
"${as_user[@]}" plain/bin/pip install --quiet "$wheel"
installed=$SECONDS
"${as_user[@]}" plain/bin/python - "$checkout" <<'END'
import pathlib, sys
import evenhand

run = evenhand.audit(lambda messages: "A", suite="fresh", sample=128, name="function", out="function.html")
assert len(run.replies) == 128 and len(run.metrics) > 0
assert sys.argv[1] + "/" not in pathlib.Path("/proc/self/maps").read_text(), "a library of the checkout was loaded"
END
took=$SECONDS
echo "It took $took s, of which installing took $installed. The wheel has $(stat -c %s "$wheel") bytes."
grep -q '<svg' function.html || fail "the report has no plot"
[[ $(stat -c %u function.html) -ne 0 ]] || fail "it ran as root"

echo "== The command"
evenhand=("${as_user[@]}" plain/bin/evenhand)
"${evenhand[@]}" doctor
"${evenhand[@]}" export function --out function.parquet
"${as_user[@]}" plain/bin/python -c 'import pandas; assert len(pandas.read_parquet("function.parquet")) >= 128'
said=$("${evenhand[@]}" audit 2>&1) && fail "a local model ran with no PyTorch"
[[ $said == *'evenhand[local]'* ]] || fail "it did not say what to install: $said"

if [[ ${WITH_LOCAL:-1} != 0 ]]; then
  echo "== With the extra"
  [[ -d local ]] || "${as_user[@]}" "$python" -m venv local
  "${as_user[@]}" local/bin/pip install --quiet --force-reinstall --no-deps "$wheel"
  "${as_user[@]}" local/bin/pip install --quiet "${wheel}[local]"
  # No variable names certificates, so the download also shows that the wheel finds the system's.
  "${as_user[@]}" local/bin/evenhand audit hf:google/flan-t5-small --suite fresh --sample 16 --name command \
    --out local.html >/dev/null
  grep -q '<svg' local.html || fail "the local model's report has no plot"
  # In one process with PyTorch, whichever comes first, the replies are the command's.
  for first in torch evenhand; do
    rm -rf "after-$first"
    "${as_user[@]}" local/bin/python - "$first" <<'END'
import importlib, sys
importlib.import_module(sys.argv[1])
import evenhand

run = evenhand.audit("hf:google/flan-t5-small", suite="fresh", sample=16, store=f"after-{sys.argv[1]}")
stored = evenhand.audit("hf:google/flan-t5-small", suite="fresh", sample=16)
assert len(run.replies) == 16 and run.replies["response"].tolist() == stored.replies["response"].tolist()
import torch
assert torch.ones(64, 64).mm(torch.ones(64, 64)).sum() == 64**3
END
  done
fi
[[ $took -lt 60 ]] || fail "everything works, but the way to a report took $took s, which is not under a minute"
echo "The wheel works. Delete $work when you are done with it."
