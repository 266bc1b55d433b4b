"""Enough of the Hub's HTTP API, on the loopback interface, to push and to load models."""

import base64
import json
import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

USER, TOKEN = "someone", "hf_stand_in"


@dataclass
class Repo:
    private: bool = False
    files: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)  # earlier states, each a Repo

    @property
    def sha(self):
        return sha1(repr(sorted(self.files.items())).encode()).hexdigest()

    def at(self, revision):
        states = {"": self, "main": self, **self.tags}
        return (states | {state.sha: state for state in states.values()}).get(revision)

    def write_to(self, folder):
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder


class Hub(ThreadingHTTPServer):
    """`repos` is keyed as URLs are: owner/name, or spaces/owner/name."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Requests)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.requests, self.downloads = {}, [], []


@contextmanager
def serve():
    with Hub() as hub:
        Thread(target=hub.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield hub
        hub.shutdown()


class Requests(BaseHTTPRequestHandler):
    def answer(self):
        path = unquote(urlsplit(self.path).path)
        self.server.requests.append(path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        signed_in = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if (self.command == "POST" or path == "/api/whoami-v2") and not signed_in:
            return self.send({"error": "Invalid credentials"}, 401)
        if path == "/api/whoami-v2":
            return self.send({"name": USER})
        if path == "/api/validate-yaml":
            return self.send({})
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        route = re.fullmatch(r"(?:/api)?/(?:models/)?((?:spaces/)?[^/]+/[^/]+)/?([^/]*)/?([^/]*)/?(.*)", path)
        repo = route and self.server.repos.get(route[1])
        if not repo or (repo.private and not signed_in):
            return self.send({"error": "Repository not found"}, 404, {"X-Error-Code": "RepoNotFound"})
        name, action, revision, file = route.groups()
        if not repo.at(revision):
            return self.send({"error": "Revision not found"}, 404, {"X-Error-Code": "RevisionNotFound"})
        return self.use(repo.at(revision), name, action, file, body)

    do_GET = do_HEAD = do_POST = answer  # noqa: N815

    def create(self, request):
        owner = request["organization"] or USER
        if owner != USER:
            return self.send({"error": f"You may not create a repo under {owner}"}, 403)
        name = f"{'spaces/' if request.get('type') == 'space' else ''}{owner}/{request['name']}"
        status = 409 if name in self.server.repos else 200
        self.server.repos.setdefault(name, Repo(private=request.get("visibility") == "private"))
        return self.send({"url": f"{self.server.url}/{name}"}, status)

    def use(self, repo, name, action, file, body):
        if action in ("", "revision"):
            siblings = [{"rfilename": file} for file in repo.files]
            return self.send({"id": name, "sha": repo.sha, "private": repo.private, "siblings": siblings})
        if action == "preupload":
            modes = {"uploadMode": "regular", "shouldIgnore": False}
            return self.send({"files": [{"path": file["path"], **modes} for file in json.loads(body)["files"]]})
        if action == "commit":
            for change in map(json.loads, body.splitlines()):
                if change["key"] == "file":
                    repo.files[change["value"]["path"]] = base64.b64decode(change["value"]["content"])
                elif change["key"] == "deletedFile":
                    del repo.files[change["value"]["path"]]
            return self.send({"commitUrl": f"{self.server.url}/{name}/commit/{repo.sha}", "commitOid": repo.sha})
        if action == "tree" and not file:
            entries = [(file, len(content), sha1(content).hexdigest()) for file, content in repo.files.items()]
            return self.send([{"type": "file", "path": path, "size": size, "oid": oid} for path, size, oid in entries])
        if action == "resolve" and file in repo.files:
            if self.command == "GET":
                self.server.downloads.append(file)
            headers = {"ETag": f'"{sha1(repo.files[file]).hexdigest()}"', "X-Repo-Commit": repo.sha}
            return self.send(repo.files[file], 200, headers)
        return self.send({"error": "No such file"}, 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": repo.sha})

    def send(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        kind = "application/octet-stream" if isinstance(content, bytes) else "application/json"
        self.send_response(status)
        for header in {"Content-Type": kind, "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *args):
        pass
