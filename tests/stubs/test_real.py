"""torch's own stubs, and those that we ship, against the pinned libraries."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.downloads import environment, pip
from benchmarks.stubs import TORCH, TORCH_DRIFTS, TORCH_MODULES
from tests.stubs.helpers import assert_checkers_agree, found, mypy_errors, pyright_errors
from typewright import check_stubs, generate_stubs

pytestmark = pytest.mark.real
SHIPPED = Path(__file__).parents[2] / "stubs"
OLD_PADDLE = ("paddlepaddle==2.6.2", "setuptools")
NEW_PADDLE = ("paddlepaddle==3.3.1",)


@pytest.fixture(scope="module")
def torch_findings(tmp_path_factory):
    """``[name, code, message]`` and the severity of each."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("torch"))
        report = check_stubs(TORCH_MODULES, python=environment(*TORCH))
    assert report.exit_code == 1
    split = [(*each.message[1:].split("` ", 1), each) for each in report.findings]
    return [([name, each.code, text], each.severity) for name, text, each in split]


@pytest.fixture
def torch_errors(torch_findings):
    return [row for row, severity in torch_findings if severity == "error"]


def test_torchs_known_drifts_are_errors(torch_findings, torch_errors):
    messages = {name: message for name, _, message in torch_errors}
    assert len(TORCH_DRIFTS) == 7
    for name, word in TORCH_DRIFTS.items():
        assert word in messages[name]
    assert [row for row, _ in torch_findings if row[0].endswith("._is_current_rpc_agent_set")] == []


def test_torch_itself_confirms_every_error(torch_errors):
    rpc = TORCH_MODULES[0]
    untrue = [
        [f"{rpc}.WorkerInfo", "stub-extra", ""],
        [f"{rpc}.WorkerInfo.__init__", "stub-default", "requires `name`"],
    ]
    command = [environment(*TORCH), "-I", "-B", Path(__file__).with_name("confirm.py")]
    done = subprocess.run(command, input=json.dumps(torch_errors + untrue), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == untrue


def test_mypy_confirms_every_name_that_torchs_stubs_lack(torch_errors, project):
    missing = [name for name, code, _ in torch_errors if code == "stub-missing"]
    project.write({"client.py": "\n".join([f"import {', '.join(TORCH_MODULES)}", *missing])})
    errors = mypy_errors(project.root, ["client.py"], environment(*TORCH))
    lacking = [line for (_, line), message in errors.items() if "has no attribute" in message]
    assert missing
    assert sorted(lacking) == list(range(2, len(missing) + 2))


@pytest.mark.parametrize(
    ("module", "requirements", "count"), [("torch", TORCH, 1), ("paddle", NEW_PADDLE, 2)]
)
def test_the_contracts_hold(project, module, requirements, count):
    report = check_stubs(module, stubs=SHIPPED / "contracts", python=environment(*requirements))
    assert report.findings == ()
    assert (report.summary["definitions"], report.summary["not_verifiable"]) == (count, 0)


@pytest.mark.parametrize(
    ("module", "requirements"), [(TORCH_MODULES[1], TORCH), ("paddle.base.libpaddle", NEW_PADDLE)]
)
def test_stubs_generated_for_a_frameworks_bindings_pass(project, module, requirements):
    python = environment(*requirements)
    assert [each.code for each in generate_stubs(module, python=python).findings] == ["stub-partial"]
    report = check_stubs(module, stubs="typings", python=python)
    assert report.findings == ()
    assert report.summary["definitions"] > 400
    assert pyright_errors(project.root, ["typings"], python) == {}


def test_an_extension_that_fills_its_package_gets_whole_stubs(project):
    python = environment("gemmi==0.7.5", "numpy==2.4.6")
    assert generate_stubs("gemmi", python=python).findings == ()
    report = check_stubs("gemmi", stubs="typings", python=python)
    assert (report.findings, report.summary["definitions"] > 2500) == ((), True)
    stubs = {path.stem: path.read_text() for path in project.root.glob("typings/gemmi/**/*.pyi")}
    assert sorted(stubs) == ["__init__", "cif", "fetch", "gemmi_ext"]
    assert "".join(stubs.values()).count("Incomplete") < 50


def test_a_contract_without_pir_version_fails(project):
    name = "paddle/base/libpaddle.pyi"
    stub = (SHIPPED / "contracts" / name).read_text()
    project.write(
        {f"stale/{name}": stub.replace(" pir_version: int = -1,", "").replace(", pir_version: int = -1", "")}
    )
    report = check_stubs("paddle", stubs="stale", python=environment(*NEW_PADDLE))
    functions = [f"paddle.base.libpaddle.{verb}_pir_program" for verb in ("serialize", "deserialize")]
    assert (report.exit_code, list(found(report))) == (1, functions)
    assert all("`pir_version=-1`" in finding.message for finding in report.findings)


@pytest.fixture(scope="module")
def beside_paddle(tmp_path_factory):
    """An interpreter with `paddle-stubs` installed in the same folder as links to Paddle 2.6.2."""
    home = tmp_path_factory.mktemp("beside-paddle")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "env"], check=True)
    packages = next(home.glob("env/lib/*/site-packages"))
    for entry in environment(*OLD_PADDLE).parents[1].glob("lib/*/site-packages/*"):
        (packages / entry.name).symlink_to(entry)
    python = home / "env/bin/python"
    pip(python, "install", "--no-compile", str(shutil.copytree(SHIPPED / "paddle-stubs", home / "source")))
    return python


def test_installed_paddle_stubs_match_paddle(project, beside_paddle):
    report = check_stubs("paddle", python=beside_paddle)
    assert report.findings == ()
    assert (report.summary["modules"], report.summary["not_verifiable"]) == (4, 0)


def test_installed_paddle_stubs_reject_wrong_calls_and_hide_nothing(project, beside_paddle):
    client = """
        from io import BytesIO

        import paddle
        from paddle.incubate.distributed.utils.io import load, save, save_for_auto_inference

        print(paddle.to_tensor([1.0]))
        layer = paddle.nn.Linear(1, 1)
        save(layer.state_dict(), "p", gather_to=[0, 1], state_type="params", max_grouped_size="3G")
        save({}, BytesIO(), use_binary_format=False, gather_to=None)
        layer.set_state_dict(load("p", return_numpy=True))
        save_for_auto_inference("out/infer", dist_model=layer, cvt2cpu=True)
        save({}, "p", gather=0)  # E
        save({}, "p", state_type="model")  # E
        load("p", place=0)  # E
        save_for_auto_inference("out/infer", layer, original_model=layer)  # E
        save_for_auto_inference("out/infer", {})  # E
    """
    assert_checkers_agree(project, client, python=beside_paddle)
