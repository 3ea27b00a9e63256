"""Runs the example gateway, whose path is the first argument, before back ends that each test steers."""

import http.client
import queue
import select
import signal
import subprocess
import sys
import unittest
from contextlib import closing
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parents[2] / "docs/examples/gateway"))
from back_ends import BackEnd

PROGRAM = sys.argv.pop(1)
WATCHDOG_SECONDS = 120
NEVER = 3_600_000


class Steered:
    """A back end whose every call waits until the test gives it a reply."""

    def __init__(self):
        self.calls = queue.Queue()
        self.server = BackEnd(0, self._wait_for_reply)

    def _wait_for_reply(self, path):
        reply = queue.Queue()
        self.calls.put((path, reply))
        return reply.get()

    def take(self):
        """The next call's path, and a function that answers it."""
        path, reply = self.calls.get(timeout=WATCHDOG_SECONDS)
        return path, lambda status=200, body="x": reply.put((status, body))

    def answer(self, *reply):
        path, give = self.take()
        give(*reply)
        return path


def reply_on(client):
    reply = client.getresponse()
    return reply.status, reply.read()


class Gateway(unittest.TestCase):
    def start(self, **flags):
        self.profiles, self.orders = Steered(), Steered()
        for back_end in (self.profiles, self.orders):
            self.enterContext(back_end.server)
        flags = {"port": 0, "profiles_port": self.profiles.server.server_port, "deadline_ms": NEVER,
                 "orders_port": self.orders.server.server_port, "hedge_ms": NEVER, **flags}
        self.process = self.enterContext(subprocess.Popen(
            [PROGRAM, *(f"--{name}={value}" for name, value in flags.items())], text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        self.addCleanup(self.process.kill)
        self.port = int(self.process.stdout.readline().rpartition(":")[2])

    def ask(self, path, method="GET"):
        client = self.enterContext(closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=WATCHDOG_SECONDS)))
        client.request(method, path)
        return client

    def fill_backlog(self, path):
        """Sends one request more than a backlog of 1 holds, and returns the one that waits."""
        pair = {client.sock: client for client in (self.ask(path), self.ask(path))}
        (refused,), _, _ = select.select(pair, [], [], WATCHDOG_SECONDS)
        self.assertEqual(reply_on(pair.pop(refused))[0], 503)
        return pair.popitem()[1]

    def expect_clean_end(self, requests):
        """Its last line is all that it prints: no cancellation is logged."""
        output, _ = self.process.communicate(timeout=WATCHDOG_SECONDS)
        self.assertEqual((self.process.returncode, output),
                         (0, f"accepted {requests}, answered {requests}, left 0\n"))

    def test_hedges_a_slow_call_and_retries_a_failed_one(self):
        self.start(hedge_ms=1, tenants=" Shop ")
        client = self.ask("/shop")
        self.profiles.take()
        self.assertEqual(self.profiles.answer(200, "second"), "/profile/shop")
        self.orders.answer(500)
        self.orders.answer(200, "again")
        self.assertEqual(reply_on(client), (200, b"second, again\n"))
        self.assertEqual(reply_on(self.ask("/other"))[0], 404)
        self.assertEqual(reply_on(self.ask("/shop", "DELETE"))[0], 405)
        self.process.send_signal(signal.SIGINT)
        self.expect_clean_end(3)

    def test_fails_fast_without_waiting_for_the_other_back_end(self):
        self.start()
        client = self.ask("/quiet")
        for _ in range(4):
            self.orders.answer(500)
        self.assertEqual(reply_on(client)[0], 502)

    def test_a_deadline_answers_504_and_frees_the_places(self):
        self.start(deadline_ms=20, limit=1, back_end_limit=1)
        for _ in range(3):
            self.assertEqual(reply_on(self.ask("/quiet"))[0], 504)
        self.process.terminate()
        self.expect_clean_end(3)

    def test_a_back_end_gets_no_more_calls_than_its_limit(self):
        self.start(back_end_limit=1)
        clients = [self.ask("/quiet"), self.ask("/noisy")]
        _, give = self.profiles.take()
        for _ in clients:
            self.orders.answer()
        self.assertTrue(self.profiles.calls.empty())
        give()
        self.profiles.answer()
        self.assertEqual([reply_on(client)[0] for client in clients], [200, 200])

    def test_a_flooded_tenant_is_refused_alone_and_a_drain_answers_all_that_was_accepted(self):
        self.start(limit=1, backlog=1)
        clients = [self.ask("/noisy")]
        _, give = self.profiles.take()
        clients += [self.fill_backlog("/noisy"), self.fill_backlog("/quiet")]
        idle = self.ask("/unknown")
        reply_on(idle)
        self.process.terminate()
        self.assertEqual(idle.sock.recv(1), b"")
        give()
        for _ in clients[1:]:
            self.orders.answer()
            self.profiles.answer()
        self.orders.answer(500)
        self.orders.answer()
        self.assertEqual([reply_on(client) for client in clients], [(200, b"x, x\n")] * 3)
        self.expect_clean_end(6)

    def test_names_a_bad_setting(self):
        for flag, cause in [("--limit=0", "limit of a queue is 0"), ("--tenants=a,A", "twice"),
                            ("--back_end_limit=0", "0 permits"), ("extra", "not a flag")]:
            ended = subprocess.run([PROGRAM, "--port=0", flag], capture_output=True, text=True,
                                   timeout=WATCHDOG_SECONDS, check=False)
            self.assertEqual(ended.returncode, 1)
            self.assertIn(cause, ended.stderr)


if __name__ == "__main__":
    unittest.main()
