"""The limits of containers and of Slurm, on made-up trees of control groups."""

from types import SimpleNamespace

import pytest

from segviz.runs import allowance
from segviz.runs.processes import count_affordable

GB = 2**30
UNLIMITED = 9223372036854771712  # as version 1 reports it


@pytest.fixture(autouse=True)
def large_node(tmp_path, monkeypatch):
    """It has 64 cores and 500 GB, of which this process holds one."""
    process = SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=GB))
    memory = SimpleNamespace(available=500 * GB)
    node = SimpleNamespace(virtual_memory=lambda: memory, Process=lambda: process)
    monkeypatch.setattr(allowance, "psutil", node)
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setattr(allowance, "_PROCESS", tmp_path)
    for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_PER_TASK", "CPUS_ON_NODE"):
        monkeypatch.delenv(f"SLURM_{name}", raising=False)


def mount(root, groups, mounts, files):
    """Each mount is a folder, the group that it shows, and its type with its options."""
    lines = [f"36 27 0:32 {top} {root}/{at} rw shared:9 - {kind}" for at, top, kind in mounts]
    tables = {"cgroup": groups, "mountinfo": "\n".join(["1 0 8:1 / / rw - ext4 /dev/a rw", *lines])}
    for name, content in (tables | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{content}\n")


def measure():
    return allowance.count_cores(), allowance.measure_free_memory() / GB, count_affordable()


def test_a_machine_without_control_groups():
    assert measure() == (64, 500, 64)


def test_docker_with_version_2(tmp_path):
    files = {
        "my groups/cpu.max": "250000 100000",
        "my groups/memory.max": 8 * GB,
        "my groups/memory.high": "max",
        "my groups/memory.current": 7 * GB,
        "my groups/memory.stat": f"anon {2 * GB}\nactive_file {GB}\ninactive_file {4 * GB}",
    }
    mount(tmp_path, "0::/", [(r"my\040groups", "/", "cgroup2 cgroup2 rw")], files)
    assert measure() == (3, 8 - 2, 3)


@pytest.mark.parametrize("limit", ["memory.max", "memory.high"])
def test_the_tightest_limit_may_stand_on_a_group_above(tmp_path, limit):
    files = {
        f"fs/job/{limit}": 10 * GB,
        "fs/job/memory.current": 5 * GB,  # another step of the job holds most of it
        "fs/job/cpu.max": "800000 100000",
        "fs/job/step/memory.max": 9 * GB,
        "fs/job/step/memory.current": GB,
        "fs/job/step/task/memory.max": "max",
        "fs/job/step/task/cpu.max": "max 100000",
        "fs/other/memory.max": GB,
    }
    mount(tmp_path, "0::/job/step/task", [("fs", "/", "cgroup2 cgroup2 rw")], files)
    assert measure() == (8, 5, 2)


@pytest.mark.parametrize(("top", "job"), [("/", "slurm/job/"), ("/slurm/job", "")])
def test_version_1_on_a_node_and_in_a_container(tmp_path, top, job):
    files = {
        f"memory/{job}memory.limit_in_bytes": 16 * GB,
        f"memory/{job}memory.usage_in_bytes": 15 * GB,
        f"memory/{job}memory.stat": f"inactive_file 0\ntotal_inactive_file {12 * GB}",
        f"memory/{job}step/memory.limit_in_bytes": UNLIMITED,
        f"cpu/{job}cpu.cfs_quota_us": 200000,
        f"cpu/{job}cpu.cfs_period_us": 50000,
        f"cpu/{job}step/cpu.cfs_quota_us": -1,
        f"cpu/{job}step/cpu.cfs_period_us": 100000,
        "elsewhere/memory.limit_in_bytes": GB,
    }
    mounts = [
        ("memory", top, "cgroup cgroup rw,memory"),
        ("cpu", top, "cgroup cgroup rw,cpu,cpuacct"),
        ("elsewhere", "/other", "cgroup cgroup rw,memory"),
        ("unified", "/", "cgroup2 cgroup2 rw"),
    ]
    groups = "4:memory:/slurm/job/step\n2:cpu,cpuacct:/slurm/job/step\n0::/"
    mount(tmp_path, groups, mounts, files)
    assert measure() == (4, 16 - 3, 4)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"MEM_PER_NODE": "8192", "CPUS_ON_NODE": "16"}, (16, 7, 3)),
        ({"MEM_PER_CPU": "1024", "CPUS_ON_NODE": "12"}, (12, 11, 5)),
        ({"MEM_PER_CPU": "8192", "CPUS_ON_NODE": "12", "CPUS_PER_TASK": "3"}, (3, 23, 3)),
        ({"MEM_PER_NODE": "512"}, (64, 0, 1)),
        ({"MEM_PER_NODE": "0", "CPUS_ON_NODE": "4(x2)"}, (64, 500, 64)),
    ],
)
def test_slurms_variables(variables, expected, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert measure() == expected
