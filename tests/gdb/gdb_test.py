"""Reads a core file with the installed GDB script, beside a stripped library."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GDB, CMAKE, BUILD, LIBDIR, PROGRAM = sys.argv[1:]


def without_ages(text):
    return re.sub(r", age .*", "", text)


class CoreFile(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="tine gdb ")
        cls.addClassCleanup(folder.cleanup)
        cls.prefix = Path(folder.name)
        subprocess.run([CMAKE, "--install", BUILD, "--prefix", cls.prefix, "--strip"], check=True,
                       stdout=subprocess.DEVNULL)
        printed = cls.gdb([PROGRAM], "run", "generate-core-file core")
        cls.own_dump = without_ages(re.search(r"Tasks: .*?\n(.*)end of the dump", printed, re.S)[1])

    @classmethod
    def gdb(cls, files, *commands):
        arguments = [word for command in commands for word in ("-ex", command)]
        return subprocess.run(
            [GDB, "-batch", "-nh", "-iex", "set auto-load python-scripts off", *arguments, *files],
            cwd=cls.prefix, text=True, timeout=120,
            env={**os.environ, "LD_LIBRARY_PATH": str(cls.prefix / LIBDIR), "DEBUGINFOD_URLS": ""},
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False).stdout

    def ask(self, *commands):
        printed = self.gdb([PROGRAM, "core"], f"source {LIBDIR}/tine/tine-gdb.py", "thread 1",
                           "frame function main", r"echo answers:\n", *commands)
        return printed.partition("answers:\n")[2]

    def test_the_command_prints_what_the_program_would(self):
        dump = without_ages(self.ask("tine-tasks"))
        for part in ("A cycle of 2 waits", 'labelled "to \\"right\\""', ", in lock\n    awaited at ",
                     '100 coroutines on "lane", waiting for a timer', '1 task on "lane", queued',
                     '1 task on "lane", running\n    labelled "for ever"'):
            self.assertIn(part, dump)
        own_lines = [line for line in self.own_dump.splitlines() if "pending" not in line]
        self.assertEqual(sorted(dump.splitlines()), sorted(own_lines))

    def test_futures_show_their_state_and_value(self):
        names = ("ready", "failed", "running", "queued", "cancelled", "empty", "stuck")
        self.assertEqual(self.ask(*(f"print {name}" for name in names)).splitlines(), [
            "$1 = tine::future<int> (ready) = {value = 42}",
            "$2 = tine::future<void> (failed)",
            "$3 = tine::future<void> (running)",
            "$4 = tine::future<void> (queued)",
            "$5 = tine::future<void> (cancelled)",
            "$6 = tine::future<int> (not valid)",
            "$7 = tine::future<void> (waiting for a coroutine)"])

    def test_an_executor_shows_its_counts(self):
        self.assertEqual(
            self.ask("print lane"),
            '$1 = tine executor "lane" (fifo, open): 1 threads, 1 running, 1 queued, 106 completed\n')


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
