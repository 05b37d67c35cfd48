"""A stand-in for the W&B server, on loopback. It keeps the runs and the views that the real client sends it."""

import gzip
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ENTITY = "team"
PROJECT = {"id": "project", "name": "classics", "entity": {"id": "entity", "name": ENTITY}}


@dataclass
class Run:
    config: dict = field(default_factory=dict)  # as W&B stores it: each top-level key has a {"value": ...}
    history: list = field(default_factory=list)
    summary: dict = field(default_factory=dict)
    files: set = field(default_factory=set)
    exit_code: int | None = None


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # the client uploads many files at once, and waits seconds after a refused connection

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.runs, self.views = {}, {}
        self.refusals = {}  # an HTTP status, by a part of the path

    def stream(self, run, sent):
        files = sent.get("files") or {}
        if history := files.get("wandb-history.jsonl"):
            run.history[history["offset"] :] = map(json.loads, history["content"])
        if summary := files.get("wandb-summary.json"):
            run.summary = json.loads(summary["content"][-1])
        if sent.get("complete"):
            run.exit_code = sent.get("exitcode")
        return {}

    def graphql(self, query, given):
        for word in ("upsertBucket", "createRunFiles", "upsertView", "allViews", "viewer", "serverInfo", "bucket"):
            if word in query:
                return getattr(self, word)(given)
        return {}

    def upsertBucket(self, given):
        name = given.get("name") or given["id"]
        run = self.runs.setdefault(name, Run())
        run.config = json.loads(given.get("config") or "null") or run.config
        return {"upsertBucket": {"inserted": True, "bucket": self.described(name)}}

    def bucket(self, given):
        """What a client asks before it resumes a run."""
        return {"model": PROJECT | {"bucket": self.described(given["name"]) if given["name"] in self.runs else None}}

    def described(self, name):
        run = self.runs[name]
        return {
            "id": name,
            "name": name,
            "project": PROJECT,
            "config": json.dumps(run.config),
            "summaryMetrics": json.dumps(run.summary),
            "historyLineCount": len(run.history),
            "historyTail": json.dumps([json.dumps(row) for row in run.history[-1:]]),
            "eventsLineCount": 0,
            "eventsTail": "[]",
            "logLineCount": 0,
            "wandbConfig": json.dumps({"t": 1}),
        }

    def createRunFiles(self, given):
        files = [{"name": name, "uploadUrl": f"{self.url}/upload/{given['run']}/{name}"} for name in given["files"]]
        return {"createRunFiles": {"runID": given["run"], "uploadHeaders": [], "files": files}}

    def upsertView(self, given):
        """Without an id, a view is always a new one."""
        key = given.get("id") or f"view{len(self.views)}"
        self.views[key] = given | {"id": key}
        return {"upsertView": {"inserted": "id" not in given, "view": self.views[key]}}

    def allViews(self, given):
        found = [{"node": view} for view in self.views.values() if view["name"] == given["viewName"]]
        return {"project": {"allViews": {"edges": found}}}

    def viewer(self, _):
        return {"viewer": {"id": "user", "entity": ENTITY, "username": "user", "flags": "{}", "teams": {"edges": []}}}

    def serverInfo(self, _):
        return {"serverInfo": {"features": []}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status = next((status for part, status in server.refusals.items() if part in self.path), 200)
        answer = {}
        if status == 200 and self.path.startswith("/upload/"):
            run, name = self.path.removeprefix("/upload/").split("/", 1)
            server.runs[run].files.add(name)
        elif status == 200 and self.path.endswith(("/graphql", "/file_stream")):
            sent = json.loads(gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body)
            if "query" in sent:
                answer = {"data": server.graphql(sent["query"], sent.get("variables") or {})}
            else:
                answer = server.stream(server.runs[self.path.split("/")[-2]], sent)
        content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_PUT = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def serving(server):
    """Run any HTTP server in a thread."""
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
