"""How much memory this process can have."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

# For each version of Linux's control groups, by the name of its controller.
_GROUPS = {
    "": ("/sys/fs/cgroup", "memory.max"),
    "memory": ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
}
ADDRESSES_TO_COME = 10**9  # libraries and threads reserve far more than they use


def usable_memory(processes: int = 1) -> int:
    """Return a process's share of the machine, or of a container's or batch job's lower limit."""
    usable: int = min([psutil.virtual_memory().total, *_group_limits()]) // processes
    process = psutil.Process()
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        used = process.memory_info()
        usable = min(usable, max(limit - (used.vms - used.rss) - ADDRESSES_TO_COME, 0))
    return usable


def _group_limits() -> Iterator[int]:
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            if controller in _GROUPS:
                root, name = _GROUPS[controller]
                for folder in (group, *Path(group).parents):
                    with suppress(OSError, ValueError):  # it may say "max"
                        yield int(Path(f"{root}{folder}", name).read_text())


def size_of(count: float) -> str:
    """Write some bytes for a message."""
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
