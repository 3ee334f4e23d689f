import json
import subprocess
from pathlib import Path

import pytest
import torch

import traceglass

# The package is imported from <build>/python.
PROGRAMS = Path(traceglass.__file__).parents[2] / "bin"


@pytest.fixture(autouse=True)
def fresh_folder_and_seed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


class CommandLine:
    program = PROGRAMS / "traceglass"

    def __call__(self, *words, **options):
        """Run `traceglass WORDS...` and return the finished process."""
        command = [self.program, *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    def json(self, *words):
        done = self(*words, "--json")
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def failure(self, *words, **options):
        """Return the one message of a command that cannot do its job."""
        done = self(*words, **options)
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr.count("\n") == 1
        return done.stderr


@pytest.fixture
def cli():
    return CommandLine()


@pytest.fixture
def programs():
    return PROGRAMS


@pytest.fixture
def line_of(request):
    """Return the number of the line of the running test's file that ends in `# <mark>`."""
    lines = request.path.read_text().splitlines()

    def find(mark):
        (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"# {mark}"))
        return number

    return find
