"""A web server on this machine that misbehaves on request."""

import hashlib
import io
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

from azmat.files import STAMP, files_under
from azmat.resources.pinning import Pin


def checksum(content):
    return hashlib.sha256(content).hexdigest()


def pins_of(files):
    return [Pin(path, len(content), checksum(content)) for path, content in files.items()]


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def under(prefix, files):
    return {prefix + path: content for path, content in files.items()}


def content(folder):
    files = (f for f in files_under(folder) if f.name != STAMP)
    return {f.relative_to(folder).as_posix(): f.read_bytes() for f in files}


class Server(HTTPServer):
    """Serves ``files`` by path. Each request takes the next of ``faults``, if there is one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, [], []
        self.retry_after = None

    def ranges(self):
        return [wanted for _, wanted in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        wanted = self.headers.get("Range")
        self.server.requests.append((self.path, wanted))
        fault = self.server.faults.pop(0) if self.server.faults else ""
        content = self.server.files.get(self.path)
        if fault == 429 and self.server.retry_after:
            self.send_response(429)
            self.send_header("Retry-After", self.server.retry_after)
            return self.end_headers()
        if isinstance(fault, int) or content is None:
            return self.send_error(fault or 404)
        if fault == "hang up":
            return None
        if fault == "page":
            return self.reply(200, b"\n<!DOCTYPE html><title>Sign in</title>")
        size, cut = len(content), "cut" in fault
        if not wanted or "no range" in fault:
            return self.reply(200, content, cut=cut)
        start = 0 if fault == "wrong range" else int(wanted[len("bytes=") : -1])
        if start >= size:
            return self.reply(416, b"", f"bytes */{size}")
        return self.reply(206, content[start:], f"bytes {start}-{size - 1}/{size}", cut)

    def reply(self, status, body, content_range=None, cut=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if content_range:
            self.send_header("Content-Range", content_range)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass
