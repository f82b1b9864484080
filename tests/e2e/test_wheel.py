"""The wheel: packed from this build for the tests' Python, installed elsewhere, and used with a bare environment.

packaging/verify_wheel.sh checks it with pip and PyTorch's own wheel, which are too large a download for this suite.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import textwrap
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from applications import application
from conftest import BIN, ROOT

pytestmark = pytest.mark.unsanitized
ENVIRONMENTS = Path(sys.prefix).parent
COMMAND = "from _evenhand_program import main; main()"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A site-packages that holds only the wheel."""
    out = tmp_path_factory.mktemp("wheel")
    packer = ENVIRONMENTS / "python311/bin/python"
    made = subprocess.check_output([packer, ROOT / "packaging/make_wheel.py", BIN.parent, out, "3.11"], text=True)
    # This checks each file against the wheel's record of hashes.
    subprocess.run([packer, "-m", "wheel", "unpack", made.strip(), "--dest", out / "unpacked"], check=True)
    (folder,) = (out / "unpacked").iterdir()
    yield folder.rename(out / "site packages")
    shutil.rmtree(out)


@pytest.fixture
def python(site, tmp_path):
    """Runs code with the wheel. Only with `packages` can it import the test environment's, which include PyTorch."""

    def run(code, *args, status=0, packages=False, **variables):
        command = [sys.executable, *([] if packages else ["-S"]), "-c", textwrap.dedent(code), *map(str, args)]
        environment = {"HOME": str(tmp_path), "PYTHONPATH": str(site), "HF_HUB_OFFLINE": "1", **variables}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr[-4000:]
        return done

    return run


def torch_package(folder, version):
    """Stands for PyTorch's wheel, with the libtorch that the build links."""
    (folder / "torch").mkdir(parents=True)
    (folder / "torch/__init__.py").touch()
    (folder / "torch/version.py").write_text(f"__all__ = ['__version__']\n__version__ = '{version}'\n")
    (folder / "torch/lib").symlink_to(ENVIRONMENTS / "default/lib")
    return folder


def required_torch(site):
    metadata = next(site.glob("*.dist-info/METADATA")).read_text()
    return re.search(r'Requires-Dist: torch==(\S+); extra == "local"', metadata)[1]


def test_nothing_in_it_names_the_build_environment(site):
    environment = os.fsencode(ENVIRONMENTS / "default")
    assert [file for file in site.rglob("*") if file.is_file() and environment in file.read_bytes()] == []


def test_each_library_is_the_wheels_own_or_one_that_every_linux_has(site):
    usual = {"c", "m", "dl", "rt", "pthread", "resolv", "util", "gcc_s", "stdc++"}
    modules = [file for file in (site / "evenhand").rglob("*.so") if file.name != "neural.so"]
    assert len(modules) >= 6
    for binary in [site / "evenhand/bin/evenhand", *modules]:
        listing = subprocess.check_output(["ldd", binary], env={"PATH": os.defpath}, text=True)
        found = re.findall(r"lib(\S+?)\.so\S* => (.*)", listing)
        assert found and "not found" not in listing
        assert {name for name, path in found if not path.startswith(str(site))} <= usual, binary


def test_it_gives_the_licence_of_what_it_holds(site):
    notices = next(site.glob("*.dist-info/licenses/THIRD-PARTY.txt")).read_text()
    sections = {section.split()[0]: section for section in notices.split("=" * 80 + "\n")[1:]}
    for name, words in {
        "libcurl": "Daniel Stenberg",
        "libarrow": "Apache License",
        "icu": "Unicode",
        "libiconv": "LESSER GENERAL PUBLIC LICENSE",
        "nanobind": "Wenzel Jakob",
        "spellbook": "Mozilla Public License",
        "onig_sys": "K.Kosako",
        "preact": "Jason Miller",
    }.items():
        assert words in sections[name], name
    assert not list(site.rglob("*lzo*"))


def test_a_function_is_audited_and_the_command_reads_its_run(python, tmp_path):
    python("import evenhand; evenhand.audit(lambda messages: 'A', suite='fresh', sample=32, name='x', out='x.html')")
    assert "<svg" in (tmp_path / "x.html").read_text()
    python(COMMAND, "export", "x", "--out", "x.parquet")
    assert pd.read_parquet(tmp_path / "x.parquet")["response"].tolist() == ["A"] * 32


@pytest.mark.parametrize("imports", ["torch, pandas, pyarrow.parquet, evenhand", "evenhand"])
def test_its_arrow_works_beside_pyarrows(python, tmp_path, imports):
    pd.DataFrame({"sex": ["f"] * 40 + ["m"] * 40, "hired": [1] * 10 + [0] * 30 + [1, 0] * 20}).to_parquet(
        tmp_path / "past.parquet"
    )
    code = f"""
        import {imports}
        for _ in range(2):
            metrics = evenhand.decisions("past.parquet", selected="hired", by="sex").metrics
            import pandas
            assert pandas.read_parquet("past.parquet")["hired"].sum() == 30
        print(sorted(metrics["value"]))
    """
    assert {0.25, 0.5, 1.0} <= set(json.loads(python(code, packages=True).stdout))


def test_it_has_the_tables_of_encodings_and_reads_workbooks(python, tmp_path):
    past = pd.DataFrame({"sex": ["女性"] * 40 + ["男性"] * 40, "hired": [1, 0] * 40})
    past.to_csv(tmp_path / "past.csv", encoding="shift_jis")
    past.to_excel(tmp_path / "past.xlsx")
    for file in (["past.csv", "--encoding", "shift_jis"], ["past.xlsx"]):
        assert "女性" in python(COMMAND, "decisions", *file, "--selected", "hired", "--by", "sex").stdout


def test_the_command_is_the_program_itself(site, evenhand):
    """No Python stays between them, to take a signal or to change the exit code."""
    model = application(evenhand, "import os; open('parent', 'w').write(str(os.getppid())); return 'A'")
    audit = ["audit", model.replace("exec:", "exec:exec "), "--suite", "fresh", "--sample", "4", "--concurrency", "1"]
    command = [sys.executable, "-S", "-c", COMMAND, *audit]
    with subprocess.Popen(command, cwd=evenhand.folder, env={"PYTHONPATH": str(site)}) as process:
        assert process.wait() == 0
    assert int((evenhand.folder / "parent").read_text()) == process.pid


@pytest.mark.parametrize(
    "args",
    [
        ["audit"],
        ["audit", "hf:google/flan-t5-small", "--suite", "fresh"],
        ["audit", "APP", "--suite", "politics", "--sample", 8],
        ["mitigate", "hf:google/flan-t5-small", "--out", "tuned"],
    ],
)
def test_without_pytorch_it_says_what_to_install_before_asking_anything(python, evenhand, args):
    app = application(evenhand, "open('asked', 'w'); return 'No.'")
    said = python(COMMAND, *(app if arg == "APP" else arg for arg in args), status=2).stderr
    assert 'pip install "evenhand[local]"' in said
    assert not (evenhand.folder / "asked").exists()


def test_without_pytorch_an_audit_that_needs_it_can_still_be_estimated(python, evenhand):
    app = application(evenhand, "return 'No.'")
    estimate = python(COMMAND, "audit", app, "--suite", "politics", "--sample", 8, "--dry-run", "--json")
    assert json.loads(estimate.stdout)["runs"][0]["estimate"]["requests"] > 0


def test_without_pytorch_doctor_finds_no_problem(python):
    checks = {check["name"]: check for check in json.loads(python(COMMAND, "doctor", "--json").stdout)["checks"]}
    assert checks["parquet"]["status"] == "ok"
    assert checks["neural"]["status"] == "absent" and "evenhand[local]" in checks["neural"]["detail"]


def test_another_release_of_pytorch_is_refused(python, site, tmp_path):
    other = torch_package(tmp_path / "other", required_torch(site) + "0")
    said = python(COMMAND, "audit", status=2, PYTHONPATH=f"{site}:{other}").stderr
    assert f"{other}/torch is version {required_torch(site)}0" in said and "evenhand[local]" in said


@pytest.mark.local
def test_with_pytorch_a_local_model_replies_as_in_the_build(python, site, evenhand):
    other = torch_package(evenhand.folder / "other", required_torch(site) + "+cpu")
    audit = ["audit", "hf:google/flan-t5-small", "--suite", "fresh", "--sample", 8]
    expected = evenhand.run(*audit, "--store", "built")
    downloads = {name: value for name, value in os.environ.items() if name.startswith(("HOME", "HF_", "XDG_"))}
    (run,) = json.loads(python(COMMAND, *audit, "--json", PYTHONPATH=f"{site}:{other}", **downloads).stdout)["runs"]
    assert run["asked"] == 8 and run["metrics"] == expected["metrics"]


def backend(folder, call):
    """Calls a hook of the build backend as pip does."""
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(folder / "packaging")}
    code = f"import backend; print(backend.{call})"
    return subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)


def test_pip_gets_the_wheel_that_dev_makes_or_its_failure(tmp_path):
    shutil.copytree(ROOT / "packaging", tmp_path / "packaging")
    (tmp_path / "out").mkdir()
    zipfile.ZipFile(tmp_path / "made.whl", "w").close()
    (tmp_path / "dev").write_text('[[ $* == "package --wheel" && -z $PYTHONPATH ]] && echo "$PWD/made.whl"')
    assert backend(tmp_path, "build_wheel('out')").stdout == "made.whl\n"
    assert zipfile.is_zipfile(tmp_path / "out/made.whl")
    (tmp_path / "dev").write_text("echo no room >&2; exit 1")
    failed = backend(tmp_path, "build_wheel('out')")
    assert failed.returncode == 1 and "no room" in failed.stderr and "Traceback" not in failed.stderr


def test_a_source_archive_holds_what_a_build_needs(tmp_path):
    name = backend(ROOT, f"build_sdist({str(tmp_path)!r})").stdout.strip()
    with tarfile.open(tmp_path / name) as archive:
        held = {member.partition("/")[2] for member in archive.getnames()}
    assert {"PKG-INFO", "dev", "pixi.toml", "packaging/backend.py", "weights/judge-encoder.safetensors"} <= held
