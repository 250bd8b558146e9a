"""Logs that a crash, a full disk or a bad copy has left behind."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from blindpanel.store import query
from blindpanel.store.errors import DamagedError, LogError
from blindpanel.store.live import Holder
from blindpanel.store.log import Log
from blindpanel.store.write_ahead import notes_on_copies

EVENTS = "SELECT count(*) FROM log_events"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A log with one event, and a write-ahead file with twenty more, as a kill leaves them."""
    path = tmp_path_factory.mktemp("crash") / "study.duckdb"
    with Log(path) as log:
        log.record_event("partial_look")
    stored = path.read_bytes()
    with Log(path) as log:
        for _ in range(20):
            log.record_event("partial_look")
        return stored, Path(f"{path}.wal").read_bytes()


@pytest.fixture
def left(tmp_path):
    def write(stored, ahead=None):
        (tmp_path / "study.duckdb").write_bytes(stored)
        if ahead:
            (tmp_path / "study.duckdb.wal").write_bytes(ahead)
        return tmp_path / "study.duckdb"

    return write


def events(path):
    with Log(path) as log:
        return log.execute(EVENTS)[0][0]


def spoilt(content, place):
    return content[:place] + b"\xa5" * 4 + content[place + 4 :]


def test_a_sound_write_ahead_file_is_replayed_with_no_copy(files, left):
    path = left(*files)
    assert (events(path), notes_on_copies(path)) == (21, [])


@pytest.mark.parametrize("size", [5000, 20_000])
def test_a_cut_log_is_called_damaged_and_is_not_touched(files, left, size):
    path = left(files[0][:size])
    with pytest.raises(DamagedError, match=r"is damaged.*Keep a copy.*paid for again"):
        events(path)
    assert path.read_bytes() == files[0][:size]


def test_an_emptied_log_with_its_write_ahead_file_is_no_stub(files, left):
    with pytest.raises(DamagedError):
        events(left(b"", files[1]))


def test_the_remedy_for_a_corrupt_write_ahead_file_keeps_the_log_and_the_sound_part(files, left):
    stored, ahead = files
    damaged = spoilt(ahead, ahead.index(b"partial_look", len(ahead) // 2))
    path = left(stored, damaged)
    with pytest.raises(DamagedError, match="leave it in place") as error:
        events(path)
    subprocess.run(str(error.value).splitlines()[-1], shell=True, check=True)
    assert 10 <= events(path) <= 12
    assert Path(f"{path}.wal.copy").read_bytes() == damaged


@pytest.mark.parametrize("harm", [lambda b: b[:-30], lambda b: spoilt(b, 0)], ids=["cut", "head"])
def test_what_duckdb_would_drop_in_silence_is_copied_first_and_told(files, left, harm):
    path = left(files[0], harm(files[1]))
    assert events(path) < 21
    [copy], [note] = path.parent.glob("*.damaged-*"), notes_on_copies(path)
    assert copy.read_bytes() == harm(files[1])
    assert "paid for again" in note


def test_a_stub_blocks_neither_a_shard_nor_the_merge(lab, files):
    priced = {"price": {"input": 1, "output": 1}, "params": {"max_tokens": 300}}
    lab.write("a", priced, run={"budget_usd": 1})
    stubs = {"": files[0][:4096], ".shard-1-of-2": b"", ".shard-2-of-2": bytes(4096)}
    for name, stub in stubs.items():
        (lab.folder / f"study{name}.duckdb").write_bytes(stub)
    assert lab.run(shard="1/2").exit_status == 0
    assert f"New attempts: {len(lab.sent())}." in lab.cli("merge", "study.toml").stdout


def test_a_file_that_is_something_else_is_left_alone(left):
    path = left(b"model,score\n")
    with pytest.raises(LogError, match="not a blindpanel log"):
        events(path)
    assert path.read_bytes() == b"model,score\n"


@pytest.mark.parametrize("name", ["t", "t" * 120], ids=["short", "long"])
def test_a_run_can_be_asked_whatever_becomes_of_the_temporary_folder(lab, monkeypatch, name):
    with tempfile.TemporaryDirectory() as short:
        (folder := Path(short, name)).mkdir()
        monkeypatch.setattr(tempfile, "tempdir", str(folder))
        with Log(lab.log):
            assert query(lab.log, EVENTS).item() == 0
            shutil.rmtree(Path(Holder.of(lab.log).address).parent)
            shutil.rmtree(folder)
            assert query(lab.log, EVENTS).item() == 0
