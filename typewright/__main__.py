"""``python -m typewright``."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working folder first, where a project's own `click` or `rich` would stand in for ours.
    if sys.path[0] in ("", os.getcwd()):
        del sys.path[0]

    from typewright.cli import main

    main(prog_name="typewright")
