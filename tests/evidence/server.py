"""A real HTTP server on loopback that misbehaves in the order it is told to."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BODY = b"0123456789"


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.closing = threading.Event()
        self.script = []

    def will(self, *steps):
        """Queue the next answers, and return a URL. After them, every answer is a prompt 200."""
        self.script += steps
        return f"http://127.0.0.1:{self.server_port}/orders"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            self._answer(self.server.script.pop(0) if self.server.script else 200)

    do_POST = do_PATCH = do_GET

    def _answer(self, step):
        if step == "stall":
            self.server.closing.wait()
            return
        if isinstance(step, float):
            self.server.closing.wait(step)
        self.send_response(step if isinstance(step, int) else 200)
        self.send_header("Location", "/moved")
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        if step == "drip":
            for byte in BODY:
                self.server.closing.wait(0.09)
                self.wfile.write(bytes([byte]))
        else:
            self.wfile.write(BODY[:4] if step in ("cut", "stall in body") else BODY)
        if step == "stall in body":
            self.server.closing.wait()

    def log_message(self, *arguments):
        pass
