"""The hub's real client, against a stand-in hub on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import save
from wandb_server import serving

from classics.errors import UserError
from classics.weights import hub
from classics.weights.sources import open_source

OLD, NEW = "a" * 40, "b" * 40


def commit(bias):
    """A sharded repository. Opening one reads only the classifier's bias, so it needs no other tensor."""
    return {
        "config.json": json.dumps({"architecture": "resnet18", "pretrained_cfg": {}}).encode(),
        "model.safetensors.index.json": json.dumps({"weight_map": {"fc.bias": "one.safetensors"}}).encode(),
        "one.safetensors": save({"fc.bias": torch.tensor([bias])}),
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        if server.is_silent:
            server.ended.wait()
            return
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        found = server.refs.get(revision, revision)
        content = server.commits.get(found, {}).get(name)
        self.send_response(200 if content else 404)
        if found in server.commits:
            self.send_header("X-Repo-Commit", found)
        if content:
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
        else:
            self.send_header("X-Error-Code", "EntryNotFound" if found in server.commits else "RevisionNotFound")
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        if content and self.command == "GET":
            self.wfile.write(content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as server:
        server.commits, server.refs = {OLD: commit(1.0), NEW: commit(2.0)}, {"main": OLD, "v2": NEW}
        server.asked, server.is_silent, server.ended = [], False, threading.Event()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)  # another overrides ours
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        yield server
        server.ended.set()


def bias(source):
    return open_source(source).state["fc.bias"].item()


def test_a_revision_is_a_branch_a_tag_or_a_commit_and_main_is_followed(server):
    assert [bias(f"hf:some/net{revision}") for revision in ("", "@v2", f"@{OLD}")] == [1, 2, 1]
    server.refs["main"] = NEW
    assert bias("hf:some/net") == 2
    with pytest.raises(UserError, match=r"some/net@v3.*Revision"):
        open_source("hf:some/net@v3")
    Path("local").mkdir()
    with pytest.raises(UserError, match="only a repository of the hub has revisions"):
        open_source("hf:local@v2")


def test_a_silent_hub_is_asked_once_about_cached_weights_and_never_about_a_commit(server, monkeypatch):
    bias("hf:some/net")
    monkeypatch.setattr(hub, "ASK_SECONDS_IF_CACHED", 0.1)
    server.is_silent, server.asked = True, []
    assert bias("hf:some/net") == bias(f"hf:some/net@{OLD}") == 1
    assert server.asked in ([], ["/some/net/resolve/main/config.json"])  # it may have given up before it was heard
