"""The gateway's two back ends, on 127.0.0.1. Each answers in 30 ms, but one profile in 20 takes
300 ms, and one order in 20 fails."""

import argparse
import itertools
import signal
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Is given the path, and returns the status and the body.
Behaviour = Callable[[str], tuple[int, str]]

USUAL_SECONDS = 0.03
SLOW_SECONDS = 0.3
ONE_IN = 20


class BackEnd(ThreadingHTTPServer):
    """Serves on a thread of its own, from the moment it is made."""

    request_queue_size = 128

    def __init__(self, port: int, behaviour: Behaviour) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.behaviour = behaviour
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: BackEnd

    def do_GET(self) -> None:
        status, body = self.server.behaviour(self.path)
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            pass  # The gateway has cancelled its call.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profiles_port", type=int, default=8081, help="0 picks a free one")
    parser.add_argument("--orders_port", type=int, default=8082, help="0 picks a free one")
    options = parser.parse_args()
    profiles_asked, orders_asked = itertools.count(1), itertools.count(1)

    def profile(_path: str) -> tuple[int, str]:
        time.sleep(USUAL_SECONDS if next(profiles_asked) % ONE_IN else SLOW_SECONDS)
        return 200, "a profile"

    def orders(_path: str) -> tuple[int, str]:
        if next(orders_asked) % ONE_IN == 0:
            return 500, ""
        time.sleep(USUAL_SECONDS)
        return 200, "some orders"

    ports = (BackEnd(options.profiles_port, profile).server_port,
             BackEnd(options.orders_port, orders).server_port)
    print(f"--profiles_port={ports[0]} --orders_port={ports[1]}", flush=True)
    signal.pause()


if __name__ == "__main__":
    main()
