import hashlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from classics.data.io import download
from classics.data.io.download import Remote, fetch
from classics.errors import UserError

CONTENT = bytes(range(256)) * 40
REMOTE = Remote("set.bin", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


class Mirror(BaseHTTPRequestHandler):
    """The first part of the path says how to behave."""

    def do_GET(self):
        kind = self.path.split("/")[1]
        self.server.asked.append(kind)
        body = {"page": b"<html>Moved</html>", "wrong": CONTENT[::-1], "huge": CONTENT * 500}.get(kind, CONTENT)
        is_refused = kind == "picky" and "python-requests" in self.headers["User-Agent"]
        self.send_response(404 if kind == "missing" else 403 if is_refused else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(OSError):
            if kind == "slow":
                for start in range(0, len(body), 256):
                    self.wfile.write(body[start : start + 256])
                    time.sleep(0.05)
            elif kind == "silent":
                time.sleep(2)
            else:
                self.wfile.write(body[:100] if kind == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "PATIENCE_SECONDS", 0.5)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.asked = []
    server.mirrors = lambda *kinds: [f"http://127.0.0.1:{server.server_port}/{kind}" for kind in kinds]
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()


@pytest.mark.parametrize("fault", ["missing", "page", "wrong", "cut", "huge", "slow", "silent"])
def test_a_bad_mirror_is_passed_over(server, tmp_path, fault):
    assert fetch(REMOTE, tmp_path, server.mirrors(fault, "good")).read_bytes() == CONTENT
    assert server.asked == [fault, "good"]


def test_a_mirror_that_refuses_nameless_scripts_serves_us(server, tmp_path):
    assert fetch(REMOTE, tmp_path, server.mirrors("picky")).read_bytes() == CONTENT


def test_a_slow_mirror_is_used_when_there_is_no_better(server, tmp_path):
    assert fetch(REMOTE, tmp_path, server.mirrors("slow", "missing")).read_bytes() == CONTENT


def test_when_all_fail_the_message_says_what_to_do_and_nothing_is_left(server, tmp_path):
    with pytest.raises(UserError) as error:
        fetch(REMOTE, tmp_path, server.mirrors("missing", "cut", "wrong"))
    assert all(part in str(error.value) for part in ("set.bin", REMOTE.sha256, str(tmp_path), "make demo", "404"))
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".lock"] == []


def test_concurrent_jobs_download_once(server, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda _: fetch(REMOTE, tmp_path, server.mirrors("good")), range(4)))
    assert {path.read_bytes() for path in paths} == {CONTENT}
    assert server.asked == ["good"]


def test_a_file_placed_by_hand_is_verified_and_never_replaced(server, tmp_path):
    (tmp_path / "set.bin").write_bytes(CONTENT)
    assert fetch(REMOTE, tmp_path, server.mirrors("good")) == tmp_path / "set.bin"
    (tmp_path / "set.bin").write_bytes(CONTENT[:-1])
    with pytest.raises(UserError, match="damaged"):
        fetch(REMOTE, tmp_path, server.mirrors("good"))
    assert server.asked == []
    assert (tmp_path / "set.bin").read_bytes() == CONTENT[:-1]
