"""An interpreter ends cleanly while an extension's tasks are calling into it."""

import subprocess
import sys
import unittest

PROGRAM = """
import sys, threading, time
import extension

started = threading.Event()

def tick():
    started.set()
    while True:
        time.sleep(0.001)

extension.start(sys.argv[1], tick)
started.wait()
"""


class InterpreterEnd(unittest.TestCase):
    def test_each_way_to_start_a_task(self):
        for way in ("post", "submit", "then", "timer", "coroutine", "join", "async"):
            with self.subTest(way):
                ended = subprocess.run(
                    [sys.executable, "-c", PROGRAM, way], capture_output=True, text=True, timeout=100
                )
                self.assertEqual((ended.returncode, ended.stdout), (0, "tine still works\n"), ended.stderr)


if __name__ == "__main__":
    unittest.main()
