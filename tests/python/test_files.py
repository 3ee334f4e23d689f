"""Where traces are written, and what happens to files that are no traces."""

import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import traceglass


def double(x):
    return x * 2


def test_each_recording_gets_a_new_name_and_leaves_one_file(tmp_path):
    paths = [traceglass.record(double, torch.ones(2)).path for _ in range(2)]

    assert paths == [tmp_path / "double.tgtrace", tmp_path / "double-2.tgtrace"]
    assert set(tmp_path.iterdir()) == set(paths)


def test_a_path_replaces_an_earlier_trace_whose_reader_keeps_its_own():
    first = traceglass.record(double, torch.ones(1), path="run.tgtrace")
    second = traceglass.record(double, torch.zeros(1), path="run.tgtrace")

    assert first.value("out").numpy().tolist() == [2]
    assert second.value("out").numpy().tolist() == [0]


def test_a_damaged_trace_can_be_recorded_again():
    path = traceglass.record(double, torch.ones(1)).path
    path.write_bytes(path.read_bytes()[:70_000])

    assert len(traceglass.record(double, torch.ones(1), path=path).steps) == 1


def write_text(path):
    path.write_text("weights that took a week\n" * 100)


def write_database(path):
    with sqlite3.connect(path) as database:
        database.execute("CREATE TABLE experiments (loss)")
    database.close()


@pytest.mark.parametrize("write", [write_text, write_database])
def test_another_file_is_neither_replaced_nor_opened(write, cli):
    path = Path("other.tgtrace")
    write(path)
    before, calls = path.read_bytes(), []

    with pytest.raises(traceglass.Error, match="exists and is not a trace"):
        traceglass.record(calls.append, torch.ones(1), path=path)
    with pytest.raises(traceglass.Error, match=r"other\.tgtrace is not a trace"):
        traceglass.open(path)
    assert "other.tgtrace is not a trace" in cli.failure("check", path)
    assert (path.read_bytes(), calls) == (before, [])


@pytest.mark.parametrize("command", ["check", "info", "dump", "replay", "view"])
def test_a_missing_file_is_named_and_not_created(command, cli, tmp_path):
    assert "cannot open gone.tgtrace: No such file" in cli.failure(command, "gone.tgtrace")
    assert list(tmp_path.iterdir()) == []


def test_a_missing_folder_is_named():
    with pytest.raises(traceglass.Error, match=r"cannot write .*nowhere/a\.tgtrace: No such file"):
        traceglass.record(double, torch.ones(1), path="nowhere/a.tgtrace")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("PRAGMA user_version = 2", "has trace format 2"),
        ("UPDATE steps SET operands = '[7]'", "step 0 has an impossible operand"),
        ("UPDATE steps SET results = '[1'", "a list of numbers is malformed"),
        ("UPDATE frames SET parent = id", "frame 0 precedes its caller"),
        ("UPDATE windows SET strides = '[9]'", "value 0 reaches outside its storage"),
        ("DELETE FROM versions WHERE id = 0", "row 0 of its versions is missing"),
        ("UPDATE calls SET arguments = '{'", "JSON is malformed"),
        ("UPDATE pieces SET bytes = zeroblob(size)", "do not match their hash"),
    ],
)
def test_damage_is_named(damage, message, cli):
    path = traceglass.record(double, torch.ones(2)).path
    with sqlite3.connect(path) as database:
        database.execute(damage)
    database.close()

    assert message in cli.failure("tensor", path, "out")


def test_an_odd_path_is_a_path(cli):
    path = "file:a b?mode=memory 'é'.tgtrace"
    traceglass.record(double, torch.ones(1), path=path)

    assert Path(path).exists()
    assert cli("check", path).returncode == 0


def test_opening_needs_no_pytorch():
    path = traceglass.record(double, torch.ones(1)).path
    script = (
        "import sys; sys.modules['torch'] = None; import traceglass;"
        "print(traceglass.open(sys.argv[1]).steps[0].outputs[0].numpy())"
    )
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)

    assert done.stdout == "[2.]\n"


@pytest.mark.parametrize(
    "save",
    [
        lambda file, array: np.save(file, np.asfortranarray(array)),
        lambda file, array: np.save(file, array.astype(">f8")),
        lambda file, array: np.save(file, array.astype(np.int16)),
        lambda file, array: np.lib.format.write_array(file, array, version=(2, 0)),
        lambda file, array: np.lib.format.write_array(file, array, version=(3, 0)),
    ],
)
def test_arrays_load_as_users_save_them(save, cli):
    array = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    with open("x.npy", "wb") as file:
        save(file, array)
    trace = traceglass.record(double, torch.ones(2, 3, 4))

    assert cli("replay", trace.path, "--set", "x=x.npy", "--save-outputs", ".").returncode == 0
    np.testing.assert_array_equal(np.load("0.npy"), array * 2, strict=True)


@pytest.mark.parametrize(
    ("array", "keep", "message"),
    [
        (np.array([None]), None, "pickled"),
        (np.array(["text"]), None, "dtype <U4"),
        (np.zeros(1, [("a", "f4")]), None, "structured"),
        (np.zeros(1), -1, "cut short"),
        (np.zeros(1), 30, "its header has no"),
        (np.zeros(1), 3, "not a .npy file"),
    ],
)
def test_an_array_that_cannot_be_read_is_refused_with_the_cause(array, keep, message, cli):
    np.save("x.npy", array)
    Path("x.npy").write_bytes(Path("x.npy").read_bytes()[:keep])
    trace = traceglass.record(double, torch.ones(1))

    assert message in cli.failure("replay", trace.path, "--set", "x=x.npy")
