"""Whether work can be shared with forked processes."""

from __future__ import annotations

import os
import sys
import threading


def usable_cores() -> int:
    # Forking is not safe on other systems, nor while another thread may hold a lock.
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))
