"""Hugging Face's file protocol on this machine, for its real client."""

import hashlib
from http.server import BaseHTTPRequestHandler, HTTPServer


class Hub(HTTPServer):
    """Serves one repository. With a ``token``, it is private."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repository, self.commits, self.main = "lab/small", {}, None
        self.token, self.busy, self.marks_errors, self.requests = None, 0, True, []

    def commit(self, files, name=None):
        self.main = name or hashlib.sha1(repr((self.main, files)).encode()).hexdigest()
        self.commits[self.main] = files
        return self.main


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, _, path = rest.partition("/")
        commit = hub.main if revision == "main" else revision
        if hub.busy:
            hub.busy -= 1
            return self.reply(429, {"Retry-After": "30"})
        allowed = not hub.token or self.headers.get("Authorization") == f"Bearer {hub.token}"
        if repository != hub.repository or not allowed:
            return self.reply(401, {"X-Error-Code": "RepoNotFound"})
        if commit not in hub.commits:
            return self.reply(404, {"X-Error-Code": "RevisionNotFound"})
        if (content := hub.commits[commit].get(path)) is None:
            marks = {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
            return self.reply(404, marks if hub.marks_errors else {})
        tag = hashlib.sha1(content).hexdigest()
        return self.reply(200, {"X-Repo-Commit": commit, "ETag": f'"{tag}"'}, content)

    do_HEAD = do_GET

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
