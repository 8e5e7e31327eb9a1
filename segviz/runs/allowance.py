"""The cores and the memory that this process may use, in a container or a job of a cluster.

Linux's control groups (cgroups) hold the limits of Docker, Kubernetes, systemd and most Slurm
clusters. A limit may stand on any group above our own.
"""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import joblib
import psutil

_PROCESS = Path("/proc/self")
# Each limit with the usage that counts against it, in version 2 and in version 1.
_MEMORY_FILES = {
    "memory.max": "memory.current",
    "memory.high": "memory.current",
    "memory.limit_in_bytes": "memory.usage_in_bytes",
}


def count_cores() -> int:
    """joblib knows which cores we are bound to, but only the topmost group's quota."""
    quotas = map(_read_cpu_quota, _list_groups("cpu"))
    return math.ceil(min(joblib.cpu_count(), _count_slurm_cores(), *quotas))


def measure_free_memory() -> int:
    """The bytes that are left under the tightest limit."""
    of_groups = (free for group in _list_groups("memory") for free in _list_free_memory(group))
    of_slurm = _find_slurm_memory() - psutil.Process().memory_info().rss
    return int(max(0, min(psutil.virtual_memory().available, of_slurm, *of_groups)))


def _count_slurm_cores() -> float:
    return min(map(_get_slurm_limit, ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE")))


def _find_slurm_memory() -> float:
    """Some clusters enforce it without cgroups, and a container may not see them."""
    of_cores = _get_slurm_limit("SLURM_MEM_PER_CPU") * _count_slurm_cores()
    return min(_get_slurm_limit("SLURM_MEM_PER_NODE"), of_cores) * 2**20


def _get_slurm_limit(variable: str) -> float:
    """A memory of 0 stands for all that the node has."""
    text = os.environ.get(variable, "")
    return (int(text) if text.isdecimal() else 0) or math.inf


def _list_groups(controller: str) -> Iterator[Path]:
    """The folders of our own groups and of those above them, as far as they are mounted."""
    own: dict[str, PurePosixPath] = {}  # by controller, which has no name in version 2
    for line in _read(_PROCESS / "cgroup").splitlines():
        _, names, path = line.split(":", 2)
        own |= dict.fromkeys(names.split(","), PurePosixPath(path))
    for line in _read(_PROCESS / "mountinfo").splitlines():
        place, _, system = line.partition(" - ")
        kind, *_, options = system.split(" ")
        name = "" if kind == "cgroup2" else controller
        is_wanted = kind == "cgroup2" or (kind == "cgroup" and controller in options.split(","))
        if is_wanted and name in own:
            # A container may have only its own part of the tree mounted.
            top, mount = map(_unescape, place.split(" ")[3:5])
            with suppress(ValueError):  # a part that we are not in
                below = own[name].relative_to(top)
                yield from (Path(mount, each) for each in (below, *below.parents))


def _read_cpu_quota(group: Path) -> float:
    """In cores. Where there is none, version 2 has "max" and version 1 has -1."""
    of_version_1 = (_read(group / f"cpu.cfs_{each}_us") for each in ("quota", "period"))
    quota, period = _read(group / "cpu.max").split() or of_version_1
    return int(quota) / int(period) if quota.isdecimal() and period.isdecimal() else math.inf


def _list_free_memory(group: Path) -> Iterator[int]:
    """The usage includes cached files, which the kernel drops before it kills a process."""
    counts = dict(map(str.split, _read(group / "memory.stat").splitlines()))
    # In version 1, only the totals include the groups below.
    cached = sum(
        int(counts.get(f"total_{name}", counts.get(name, 0)))
        for name in ("active_file", "inactive_file")
    )
    for limit_file, usage_file in _MEMORY_FILES.items():
        if (limit := _read(group / limit_file)).isdecimal():
            yield int(limit) - max(0, int(_read(group / usage_file) or 0) - cached)


def _unescape(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), path)


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""
