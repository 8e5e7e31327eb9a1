import subprocess
import sys
import zipfile

from tests.support import ROOT, SAMPLES

LIST_SAMPLES = """
from segviz.ui.resources import find_bundled
from segviz.ui.state.cases import list_samples
import segviz
print(find_bundled(".streamlit"))
print(segviz.data.cardiac().manifest.resolve(strict=True))
for sample in list_samples():
    print(sample.open(sample.read_options).case.reference.source)
"""


def test_the_wheel_finds_its_samples_viewer_and_settings_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    found = subprocess.check_output([sys.executable, "-c", LIST_SAMPLES], cwd=tmp_path, text=True)
    assert [line.startswith(str(tmp_path / "segviz")) for line in found.splitlines()] == [True] * 10
    assert (tmp_path / "segviz/.streamlit/config.toml").is_file()
    assert (tmp_path / "segviz/ui/viewer/static/main.js").is_file()


def test_the_samples_are_small():
    assert sum(path.stat().st_size for path in SAMPLES.rglob("*")) < 5_000_000
