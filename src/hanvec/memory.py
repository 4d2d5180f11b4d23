"""How much memory this process can have."""

from contextlib import suppress
from pathlib import Path

import psutil

_GROUP_LIMITS = {"": ("/sys/fs/cgroup", "memory.max")} | {
    "memory": ("/sys/fs/cgroup/memory", "memory.limit_in_bytes")  # version 1
}


def usable_memory() -> int:
    """Return the machine's bytes, or the lower limit of a container, a batch job or `ulimit`."""
    limits: list[int] = [psutil.virtual_memory().total]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            if controller in _GROUP_LIMITS:
                root, name = _GROUP_LIMITS[controller]
                files = (Path(f"{root}{it}", name) for it in (group, *Path(group).parents))
                limits += [int(text) for it in files if it.exists() if (text := _number_in(it))]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(it for it in limits if it > 0)


def _number_in(path: Path) -> str:
    return path.read_text().strip().removesuffix("max")


def size_of(count: float) -> str:
    """Write some bytes for a message."""
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
