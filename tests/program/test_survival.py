"""Crashes, hangs and interruptions cost no more than they must."""

import json
import os
import resource
import signal
from pathlib import Path

from harness import ROOT, with_status
from runs import BRIEF, FAILING, FAULT, ONE, PASSING, RunTest, wait_until


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Isolation(RunTest):
    def test_a_crash_costs_one_case(self):
        products = self.products(3)
        others = [ONE, self.names()[-1]]
        results = self.run_cases(*products, *others, "--fault", "crash-on-multiply", *BRIEF, code=1)
        self.assertLessEqual(set(products), with_status(results, "crash"))
        self.assertEqual(results[ONE]["status"], "pass")
        for name in products:
            self.assertIn("signal 6 (SIGABRT)", results[name]["reason"])
            self.assertEqual(
                results[name]["output"], "planted fault: crashing in a matrix product\n"
            )

    def test_a_new_worker_goes_on(self):
        results = self.run_cases("seed.matvec", "--fault", "crash-on-matvec-bias", *BRIEF, code=1)
        biased = {
            name for name, one in results.items() if one["parameters"]["operation"] == "matvec_add"
        }
        self.assertEqual(with_status(results, "crash"), biased)
        self.assertEqual(with_status(results, "pass"), set(results) - biased)
        self.assertIn("crash pass", " ".join(one["status"] for one in results.values()))

    def test_a_hang_is_a_timeout(self):
        products = self.products(2)
        done = self.tilecheck(
            "run",
            *products,
            "--fault",
            "hang-on-multiply",
            "--timeout",
            0.5,
            "--out",
            "out",
            code=1,
        )
        self.assertTrue(done.stdout.endswith("0 passed, 2 failed, 0 skipped\n"))
        self.assertRegex(done.stdout, r"Run it again: .* --timeout 0\.5\n")
        self.assertEqual(
            self.read("out/failures.csv").split(), [f"{name},Timeout" for name in sorted(products)]
        )

    def test_a_crash_in_a_query(self):
        results = self.run_cases(ONE, FAILING, "--fault", "crash-on-query", code=1)
        self.assertEqual(with_status(results, "crash"), {ONE, FAILING})
        self.assertIn("capability query", results[ONE]["output"])
        self.assertIn("SIGABRT", self.tilecheck("caps", "--fault", "crash-on-query", code=3).stderr)

    def test_a_device_that_keeps_dying_at_start_up(self):
        dying = self.scripted_compiler(on_start="echo no GPU > /proc/$PPID/fd/2; kill -SEGV $PPID")
        said = self.tilecheck("run", *dying, code=3).stderr
        self.assertRegex(said, r"failed to start 3 times.*SIGSEGV.*\nno GPU")

    def test_a_device_that_does_not_come_back_leaves_a_run_to_resume(self):
        device = self.scripted_compiler(
            on_start="[ -e lost ] && kill -SEGV $PPID",
            on_shader="[ -e mended ] && exit 1; touch lost; kill -SEGV $PPID",
        )
        args = ("run", ONE, FAILING, *device, *BRIEF, "--out", "out")
        self.assertIn("--resume", self.tilecheck(*args, code=3).stderr)
        (self.folder / "lost").rename(self.folder / "mended")
        self.tilecheck(*args, "--resume", code=1)
        self.assertEqual([one["status"] for one in self.results("out")], ["crash", "fail"])

    def test_no_process_outlives_its_parent(self):
        stuck = self.scripted_compiler(
            on_shader="echo $PPID $$ > ids.part; mv ids.part ids; exec sleep 600"
        )
        for way in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(way):
                process = self.start("run", ONE, *stuck, *BRIEF)
                wait_until((self.folder / "ids").exists)
                ids = self.read("ids").split()
                (self.folder / "ids").unlink()
                self.assertTrue(all(map(is_running, ids)))
                process.send_signal(way)
                wait_until(lambda ids=ids: not any(map(is_running, ids)))


class Shortages(RunTest):
    """Running out of memory or disk is nobody's failure."""

    shaders = ROOT / "tests" / "shaders" / "pipeline"

    def exec(self, size, *args, shader="copy.dxil", **options):
        self.write(
            "p.yaml",
            f"""Shaders: [{{ Stage: Compute, Entry: main }}]
Buffers: [{{ Name: In, Format: Hex8, FillSize: 4 }}, {{ Name: Out, Format: Hex8, FillSize: {size} }}]
DescriptorSets:
  - Resources:
    - {{ Name: In, Kind: ByteAddressBuffer, DirectXBinding: {{ Register: 0, Space: 0 }} }}
    - {{ Name: Out }}
""",
        )
        return self.start("exec", "p.yaml", self.shaders / shader, "--jobs", 1, *args, **options)

    def assert_could_not_run(self, process, words):
        said = process.communicate()[1]
        self.assertIn(words, said)
        self.assertNotIn("corrupt", said)
        self.assertEqual(process.returncode, 3)

    def test_memory(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

        self.assert_could_not_run(self.exec(1 << 30, preexec_fn=limit), "out of memory")
        self.assert_could_not_run(self.exec(120 << 20, "--check", preexec_fn=limit), "out of memory")

    def test_a_worker_that_the_system_kills(self):
        process = self.exec(8, shader="endless.dxil")
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        wait_until(children.read_text)
        os.kill(int(children.read_text()), signal.SIGKILL)
        self.assert_could_not_run(process, "probably out of memory")

    def test_a_full_disk_leaves_what_was_saved_before(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.assertEqual(self.exec(16, "--save", "out").wait(), 0)
        before = (self.folder / "out" / "Out.npy").read_bytes()
        self.assert_could_not_run(self.exec(4096, "--save", "out", preexec_fn=limit), "cannot write out/Out.npy")
        self.assertEqual([file.read_bytes() for file in (self.folder / "out").iterdir()], [before])


class Resuming(RunTest):
    def assert_each_case_once(self, out, *selection):
        self.assertEqual([one["name"] for one in self.results(out)], self.names(*selection))
        self.assertTrue(self.header(out)["complete"])

    def test_after_ctrl_c_or_kill(self):
        product = self.products(1)[0]
        for way in (signal.SIGINT, signal.SIGKILL):
            with self.subTest(way):
                out = way.name
                args = (
                    "run",
                    PASSING,
                    product,
                    "--fault",
                    "hang-on-multiply",
                    *BRIEF,
                    "--out",
                    out,
                )
                process = self.start(*args)
                started = self.folder / out / "started.txt"
                wait_until(lambda path=started: path.exists() and product in path.read_text())
                self.assertIn(
                    "another run is writing", self.tilecheck(*args, "--resume", code=3).stderr
                )
                process.send_signal(way)
                self.assertEqual(process.wait(), -way)
                before = self.results(out)
                self.assertEqual([one["name"] for one in before], self.names(PASSING))
                self.assertIn("unfinished", self.tilecheck("report", out, code=1).stdout)

                done = self.tilecheck(*args, "--resume", "--timeout", 0.2, code=1)
                self.assertIn(f"{product} was running", done.stderr)
                self.assertTrue(
                    done.stdout.endswith(f"{len(before)} passed, 1 failed, 0 skipped\n")
                )
                self.assertEqual(self.results(out)[:-1], before)  # Their times too: none ran again.
                self.assert_each_case_once(out, PASSING, product)

    def test_after_a_torn_line(self):
        args = ("run", PASSING, *BRIEF, "--out", "out")
        self.tilecheck(*args)
        lines = self.read("out/results.jsonl").splitlines(keepends=True)
        for tail, kept in [(lines[2][:30], 2), ("\0" * 50, 2), (lines[2][:-1], 3)]:
            self.write("out/results.jsonl", lines[0] + lines[1] + tail)
            self.assertIn(f"with {kept} of", self.tilecheck(*args, "--resume").stderr)
            self.assert_each_case_once("out", PASSING)

        self.write("out/results.jsonl", lines[0][:30] + "\n" + lines[1])
        self.assertIn("results.jsonl:1: ", self.tilecheck(*args, "--resume", code=2).stderr)

    def test_after_a_full_disk(self):
        args = (
            "run",
            "seed.contention",
            "--device",
            "cpu:warp-preview",
            "--wave",
            4,
            "--fault",
            "accumulate-not-atomic",
        )
        whole = self.tilecheck(*args, "--out", "whole", code=1).stdout
        size = (self.folder / "whole/results.jsonl").stat().st_size
        for room in (100, size * 3 // 4):
            out = f"room{room}"
            limit = lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
            process = self.start(*args, "--out", out, preexec_fn=limit)
            self.assertRegex(process.communicate()[1], f"cannot write {out}/.*: File too large")
            self.assertEqual(process.returncode, 3)
            resumed = self.tilecheck(*args, "--out", out, "--resume", code=1)
            self.assertRegex(resumed.stderr, "with 0 of" if room == 100 else "with [1-9]")
            self.assert_each_case_once(out, "seed.contention")
            self.assertEqual(resumed.stdout.splitlines()[-1], whole.splitlines()[-1])
            self.assertEqual(self.header(out)["diagnoses"], self.header("whole")["diagnoses"])

    def test_another_run_is_refused_and_nothing_is_touched(self):
        profile = json.loads(self.tilecheck("caps", "--json").stdout)
        self.write("mine.json", json.dumps(profile))
        args = ("run", ONE, "--device", "cpu:mine.json", "--out", "out")
        self.tilecheck(*args)
        contents = lambda: {
            path.name: path.read_bytes() for path in (self.folder / "out").iterdir()
        }
        before = contents()
        self.assertIn("already holds a run", self.tilecheck(*args, code=2).stderr)
        for more, cause in [
            (["--device", "cpu"], "device"),
            (["--seed", 2], "seed 1, not 2"),
            (["--level", "full"], "level"),
            (["--wave", 8], "wave size"),
            (["--shard", "1/2"], "shard"),
            (FAULT, "fault"),
            ([FAILING], "patterns"),
        ]:
            self.assertIn(
                f"it has {cause}", self.tilecheck(*args, "--resume", *more, code=2).stderr
            )
        profile["choices"]["sum_rounding"] = "toward_zero"
        self.write("mine.json", json.dumps(profile))
        self.assertIn("profile", self.tilecheck(*args, "--resume", code=2).stderr)
        self.assertEqual(contents(), before)

    def test_a_baseline_in_the_folder_is_not_overwritten(self):
        (self.folder / "out").mkdir()
        self.write("out/failures.csv", "mine,Fail\n")
        self.assertIn("overwritten", self.tilecheck("run", ONE, "--out", "out", code=2).stderr)
        self.assertEqual(self.read("out/failures.csv"), "mine,Fail\n")
