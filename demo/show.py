"""``make demo``: annotate a copy of the checkpoint library, then check its examples against the new types."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_LIBRARY = "checkpoints"
_STEPS = (
    ("Without types, the examples look fine.", ["examples"], 0),
    ("The annotations that typewright would write:", ["annotate", "--diff", "--quiet"], 0),
    ("Writing them:", ["annotate"], 0),
    ("The new types expose a misspelt option in an example:", ["examples"], 1),
)


def main() -> None:
    env = {**os.environ, "VIRTUAL_ENV": sys.prefix}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).with_name(_LIBRARY), Path(folder, _LIBRARY))
        for caption, arguments, expected in _STEPS:
            print(f"\n# {caption}\n$ typewright {' '.join(arguments)} {_LIBRARY}", flush=True)
            command = [sys.executable, "-m", "typewright", *arguments, _LIBRARY]
            done = subprocess.run(command, cwd=folder, env=env)
            if done.returncode != expected:
                sys.exit(f"The demo went wrong: that command exited {done.returncode}, not {expected}.")


if __name__ == "__main__":
    main()
