"""The time from launching the window to a finished picture of it."""

import os
import subprocess

import torch
import workloads
from measure import Row, median_seconds

import traceglass


def rows(programs):
    def launch(path):
        command = programs / "traceglass-gui", path, "--screenshot", "window.png"
        offscreen = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
        return lambda: subprocess.run(command, env=offscreen, capture_output=True, check=True)

    for name, make in workloads.ALL.items():
        with torch.no_grad():
            path = traceglass.record(*make()).path
        seconds = median_seconds({"window": launch(path)})["window"]
        yield Row(f"Launch to screenshot: {name}", seconds, 1, "the limit", 1)
