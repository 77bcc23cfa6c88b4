"""Local receivers for notifications."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from splitvote.cli.servers import LOOPBACK, free_port


class Webhook:
    """A server that keeps what it is sent. It can be stopped, and started again on its port."""

    def __init__(self):
        self.port, self.messages, self.visits, self.status = free_port(), [], [], 200
        self.url = f"http://{LOOPBACK}:{self.port}"
        self._server = None

    def start(self):
        webhook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if webhook.status == 200:
                    webhook.messages.append(body)
                self.send_response(webhook.status)
                self.end_headers()

            def do_GET(self):
                webhook.visits.append(self.path)
                self.send_response(200)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        self._server = HTTPServer((LOOPBACK, self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def route(self, actions='["notify", "ticket", "page"]', name="hook", path=""):
        table = f'[notify.routes.{name}]\nkind = "webhook"\n'
        return f'{table}url = "{self.url}{path}"\nactions = {actions}\n'

    @property
    def kinds(self):
        """The kinds of notice in each message."""
        return [[alert["kind"] for alert in message["alerts"]] for message in self.messages]


def eventually(condition, seconds=300):
    """Wait for a condition to give a true value, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value
