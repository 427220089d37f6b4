"""An HTTPS server on loopback that answers from the files of a folder.

A request for /a/b is answered by the file `b`: its first line is the status and perhaps a Location,
and the rest is the body. `b.2`, if there is one, answers the second such request instead. While
`b.hold` exists, the answer waits. Each request adds a line to `requests`.

As a program it serves the folder that it is given, and writes its URL to `url` and its CA to
`ca.pem` there.
"""

import collections
import http.server
import ssl
import sys
import threading
import time
from pathlib import Path

from tests.authn.pki import Certificate


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        folder, name = self.server.folder, self.path.rpartition("/")[2]
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        with self.server.lock, (folder / "requests").open("a") as log:
            log.write(f"{self.command} {self.path} {sent}\n")
            self.server.counts[name] += 1
            answers = [folder / f"{name}.{self.server.counts[name]}", folder / name]
        while (folder / f"{name}.hold").exists():
            time.sleep(0.01)
        text = next((path.read_text() for path in answers if path.is_file()), "404\n")
        head, _, body = text.partition("\n")
        status, _, location = head.partition(" ")
        self.send_response(int(status))
        if location:
            self.send_header("Location", location)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class ScriptedServer(http.server.ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = Path(folder)
        self.lock, self.counts = threading.Lock(), collections.Counter()
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.ca = Certificate(self.folder)
        own = self.ca.server()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(own.file, own.key)
        self.socket = context.wrap_socket(
            self.socket, server_side=True, do_handshake_on_connect=False
        )

    def handle_error(self, *_):
        """Clients hang up on purpose here."""


if __name__ == "__main__":
    server = ScriptedServer(sys.argv[1])
    (server.folder / "url").write_text(server.url)
    (server.folder / "ca.pem").write_text(server.ca.pem)
    print("serving", file=sys.stderr, flush=True)
    server.serve_forever()
