"""What the tests of the runner and its reports share."""

import json
import os
import subprocess
import time
from unittest import mock

from fake_dxc import listing
from harness import TILECHECK, ProgramTest

# The fault fails this case, and none of the cases in PASSING.
FAULT = ("--fault", "vector-read-as-packed")
FAILING = "seed.matvec.f32_to_i8.native"
PASSING = "seed.contention.vector.*"
ONE = "seed.contention.vector.f16.1x8.single"
# One wave size and one worker keep a test short, and its order fixed.
BRIEF = ("--wave", 32, "--jobs", 1)

# All that could break out of a terminal, XML, HTML or a spreadsheet.
HOSTILE = '=1+1,"</script><img src=x onerror=alert(1)>]]>&amp;<!-- é'


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("the program never got that far")
        time.sleep(0.02)


class RunTest(ProgramTest):
    def names(self, *args):
        return self.tilecheck("list", *args).stdout.split()

    def products(self, count):
        return self.names("multiply.*")[:count]

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_text("utf-8")

    def results(self, out):
        return [json.loads(line) for line in self.read(f"{out}/results.jsonl").splitlines()]

    def header(self, out):
        return json.loads(self.read(f"{out}/run.json"))

    def start(self, *args, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        process = subprocess.Popen([TILECHECK, *map(str, args)], cwd=self.folder, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def scripted_compiler(self, on_start=":", on_shader=":"):
        """Gives the options for a stand-in for DXC, which runs inside the worker's start-up and
        inside each case, and so can make the worker misbehave as a driver would."""
        script = self.folder / "dxc"
        script.write_text(
            f"""#!/bin/sh
[ "$1" = --version ] && {{ {on_start}; echo scripted; exit; }}
for word; do [ "$last" = -Fc ] && {{ echo '{listing("main")}' > "$word"; exit; }}; last=$word; done
{on_shader}
"""
        )
        script.chmod(0o755)
        own_cache = mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder))
        own_cache.start()
        self.addCleanup(own_cache.stop)
        return "--compiler", "dxc", "--dxc", script

    def hostile_run(self, out):
        """A run in which the device's name, a failure's reason and its output are all hostile."""
        profile = json.loads(self.tilecheck("caps", "--json").stdout)
        self.write("it's.json", json.dumps({**profile, "description": HOSTILE}))
        self.write("words", HOSTILE.encode() + b"\x1b[2J\xff\n0 passed, 0 failed, 0 skipped\n")
        speak = "cat words > /proc/$PPID/fd/2; cat words >&2; exit 1"
        options = ("--device", "cpu:it's.json", *self.scripted_compiler(on_shader=speak))
        return self.tilecheck("run", ONE, *options, *BRIEF, "--out", out, code=1)
