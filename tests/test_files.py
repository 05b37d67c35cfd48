import errno
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from classics import files

DIES_HOLDING_THE_LOCK = """
import errno, fcntl, os, pathlib, socket
def refuse(*_):
    raise OSError(errno.ENOSYS, "no locks")
fcntl.flock, socket.gethostname = refuse, lambda: "another-node"
from classics import files
files.LEASE_SECONDS = 0.5
with files.locked(pathlib.Path(".lock")):
    os._exit(0)
"""


def refuse_locks(monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)


@pytest.mark.parametrize("fault", [None, "ENOLCK", "ENOSYS", "EOPNOTSUPP"])
def test_a_lock_has_one_holder_even_where_the_file_system_has_no_locks(monkeypatch, fault):
    if fault:
        refuse_locks(monkeypatch, getattr(errno, fault))
    order = []

    def second():
        with files.locked(Path(".lock")):
            order.append("second")

    thread = threading.Thread(target=second)
    with files.locked(Path(".lock")):
        thread.start()
        thread.join(0.2)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


def test_a_holder_that_died_on_another_node_blocks_nobody(monkeypatch):
    refuse_locks(monkeypatch, errno.ENOSYS)
    monkeypatch.setattr(files, "LEASE_SECONDS", 0.5)
    subprocess.run([sys.executable, "-c", DIES_HOLDING_THE_LOCK], check=True)
    assert "another-node" in Path(".lock.lease").read_text()
    with files.locked(Path(".lock")):
        assert socket.gethostname() in Path(".lock.lease").read_text()


def test_a_file_is_replaced_once_its_reader_has_closed_it():
    files.write_text(path := Path("progress"), "old")
    with path.open() as reader:
        threading.Timer(0.1, reader.close).start()
        files.write_text(path, "new")
    assert path.read_text() == "new"


def test_a_rename_that_stays_refused_is_an_error_and_leaves_the_old_file(monkeypatch):
    def refuse(*names):
        tries.append(names)
        raise PermissionError

    files.write_text(path := Path("progress"), "old")
    tries = []
    monkeypatch.setattr(files, "RENAME_PAUSES", (0, 0))
    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(PermissionError):
        files.write_text(path, "new")
    assert (len(tries), path.read_text(), list(Path().glob("*.partial"))) == (3, "old", [])
