"""The benchmarks' figures are those of the command, not of whoever measures it."""

import sys

import pytest

from benchmarks.timing import timed


def test_a_command_does_not_inherit_the_peak_memory_of_the_benchmark(tmp_path):
    ballast = b"x" * 200_000_000
    idle = timed([sys.executable, "-c", "pass"], tmp_path)
    hungry = timed([sys.executable, "-c", "held = b'x' * 150_000_000"], tmp_path)
    assert idle.peak_mb * 2 < hungry.peak_mb < len(ballast) / 2**20


def test_the_output_and_the_exit_code_are_those_of_the_command(tmp_path):
    run = timed([sys.executable, "-c", "print('found'); raise SystemExit(1)"], tmp_path)
    assert (run.output, run.exit_code) == ("found\n", 1)


@pytest.mark.parametrize(
    ("command", "said"),
    [([sys.executable, "-c", "raise SystemExit(2)"], "exited 2"), (["no-such-program"], "did not start")],
)
def test_a_command_that_fails_has_no_figures(tmp_path, command, said):
    with pytest.raises(RuntimeError, match=said):
        timed(command, tmp_path)
