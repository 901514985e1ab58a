"""Random kernels: that they are legal, that they catch compilers' bugs, and that failures shrink."""

import hashlib
import json
import re
import signal
import statistics
import subprocess

from harness import TILECHECK, ProgramTest, with_status

LEFT = re.compile(r"^  (random\.s\d+\.k\d+) \[.*\]: (\d+) of (\d+) statements left$", re.MULTILINE)


class Kernels(ProgramTest):
    def passes(self, count, *args):
        last = self.tilecheck("fuzz", "--count", count, *args).stdout.splitlines()[-1]
        self.assertEqual(last, f"{count} passed, 0 failed, 0 skipped")

    def test_thousands_pass_on_the_reference(self):
        self.passes(2000, "--seed", 7)

    def test_the_checks_find_nothing_in_them(self):
        self.passes(300, "--seed", 8, "--check")

    def test_none_is_skipped_on_a_device_with_few_shapes(self):
        for profile in ("tier1-minimum", "nvidia-h100", "narrow-tiles"):
            with self.subTest(profile):
                self.passes(100, "--device", f"cpu:{profile}")

    def shaders(self, count):
        return [self.tilecheck("show", f"random.s0.k{k}").stdout.split("Shader:")[1] for k in range(count)]

    def test_they_have_what_hand_written_cases_lack(self):
        text = "".join(self.shaders(60))
        for pattern in ("break;", "continue;", "return;", "switch", "groupshared", "WaveRead", "GroupThreadID"):
            self.assertRegex(text, pattern)
        self.assertEqual(set(re.findall(r"MatrixScope::(\w+)", text)), {"Thread", "Wave", "ThreadGroup"})
        # Baselines name these kernels. If this changes, on one platform or on all, so must they.
        self.assertEqual(hashlib.sha256(text.encode()).hexdigest()[:16], "3e4556814ae8df5a")

    def test_a_name_gives_the_kernel_that_fuzz_ran(self):
        fault = ["--fault", "loads-merged-despite-stride"]
        self.tilecheck("fuzz", "--count", 60, "--seed", 3, "--shrink", 0, "--out", "hunt", *fault, code=1)
        lines = (self.folder / "hunt" / "results.jsonl").read_text("utf-8").splitlines()
        fuzzed = {one["name"]: one for one in map(json.loads, lines)}
        again = self.run_cases(*fuzzed, *fault, code=1)
        self.assertEqual(with_status(again, "fail"), with_status(fuzzed, "fail"))
        for name in with_status(fuzzed, "fail"):
            self.assertEqual(again[name]["reason"], fuzzed[name]["reason"])


class Command(ProgramTest):
    def names(self, folder):
        lines = (self.folder / folder / "results.jsonl").read_text("utf-8").splitlines()
        return {json.loads(line)["name"] for line in lines}

    def test_shards_divide_the_count_and_merge(self):
        for shard in (1, 2, 3):
            self.tilecheck("fuzz", "--count", 20, "--shard", f"{shard}/3", "--out", f"parts/{shard}")
        names = [name for shard in (1, 2, 3) for name in self.names(f"parts/{shard}")]
        compute = [f"random.s1.k{k}" for k in range(20) if k % 10 != 9]
        self.assertCountEqual(names, [*compute, "random.s1.p0", "random.s1.p1"])
        self.assertIn("20 passed, 0 failed, 0 skipped", self.tilecheck("report", "parts").stdout)

    def test_a_run_that_stopped_is_resumed(self):
        args = ["fuzz", "--count", 150, "--fault", "loads-merged-despite-stride", "--shrink", 0, "--out", "hunt"]
        self.tilecheck(*args, "--fail-fast", code=1)
        self.assertLess(len(self.names("hunt")), 150)
        self.tilecheck(*args, "--resume", code=1)
        self.assertEqual(len(self.names("hunt")), 150)

    def test_time_ends_a_run_that_is_then_whole(self):
        output = self.tilecheck("fuzz", "--time", 0.5, "--out", "hunt").stdout
        self.assertEqual(output.splitlines()[-1], f"{len(self.names('hunt'))} passed, 0 failed, 0 skipped")
        self.assertNotIn("unfinished", output + self.tilecheck("report", "hunt").stdout)

    def test_bad_input_is_named(self):
        for args, text in (
            (["--count", 5, "--time", 5], "not both"),
            (["--count", 2000000], "--count"),
            (["--time", 1, "--out", "hunt", "--resume"], "--resume needs --count"),
            (["--mute", "missing.txt"], "missing.txt"),
            (["--mute", "known.txt", "--fail-fast"], "not both"),
            (["--avoid", "f16,thread+brnch"], "branch"),
        ):
            self.assertIn(text, self.tilecheck("fuzz", *args, code=2).stderr)

    def test_a_device_with_nothing_to_test_is_no_success(self):
        profile = {"format_version": 1, "capabilities": {"tier": None, "min_wave_size": 32, "max_wave_size": 32}}
        (self.folder / "bare.json").write_text(json.dumps(profile))
        done = self.tilecheck("fuzz", "--count", 3, "--device", "cpu:bare.json", code=3)
        self.assertIn("nothing was tested", done.stderr)


class Shrinking(ProgramTest):
    def hunt(self, fault, *args, code=1):
        return self.tilecheck("fuzz", "--fault", fault, *args, code=code).stdout

    def test_wrong_rewrites_shrink_to_a_few_statements(self):
        faults = ["store-forwarded-despite-layout", "cast-chain-transposes-once", "continue-loses-matrix-update"]
        faults += ["matvecs-merged-despite-bias", "load-sunk-past-store"]
        left = [LEFT.search(self.hunt(fault, "--count", 2000, "--fail-fast")) for fault in faults]
        self.assertLessEqual(statistics.median(int(one[2]) for one in left), 8)

    def test_a_finding_fails_with_the_fault_and_passes_without(self):
        fault = ["--fault", "cast-to-own-type-dropped"]
        output = self.hunt(fault[1], "--count", 300, "--shrink", 8, "--out", "hunt")
        self.assertRegex(output, r"[3-8] failures\. result: Cast\n(  random.*\n.*\n.*\n){3}\n")
        kept = [name for name, _, _ in LEFT.findall(output)]
        self.assertCountEqual([folder.name for folder in (self.folder / "hunt" / "findings").iterdir()], kept)
        shader = (self.folder / "hunt" / "findings" / kept[0] / "shader.hlsl").read_text("utf-8")
        self.assertRegex(shader, r"\.Cast<.*true>")
        self.assertLess(len(shader.splitlines()), 25)
        self.tilecheck("run", *kept)
        self.tilecheck("run", *kept, *fault, code=1)

    def test_a_crash_shrinks(self):
        output = self.hunt("crash-on-zero-splat", "--count", 200, "--fail-fast")
        self.assertRegex(output, r"1 failure\. crash.*: Splat\n")
        self.assertLessEqual(int(LEFT.search(output)[2]), 2)

    def test_a_muted_finding_does_not_fail_the_run(self):
        (self.folder / "known.txt").write_text("# Reported.\nresult: *MatVec\n")
        args = ["--count", 60, "--mute", "known.txt"]
        self.assertRegex(self.hunt("matvec-overwrites-live-bias", *args, code=0), r"\d+ failures? muted")
        self.assertNotIn("muted", self.hunt("cast-to-own-type-dropped", *args, "--shrink", 1))

    def test_a_comment_may_follow_a_muted_title(self):
        (self.folder / "known.txt").write_bytes(b"# Saved with CR.\rresult: Cast\t# Bug 4711\r")
        output = self.hunt("cast-to-own-type-dropped", "--count", 3, "--mute", "known.txt", code=0)
        self.assertIn("1 failure muted", output)

    def test_resume_writes_a_finding_that_is_missing_and_replaces_none(self):
        args = ["cast-to-own-type-dropped", "--count", 3, "--out", "hunt", "--resume"]
        finding = self.folder / "hunt" / "findings" / "random.s1.k2"
        self.hunt(*args, "--shrink", 0)
        finding.mkdir(parents=True)
        self.assertNotIn("before --resume", self.hunt(*args))
        (finding / "shader.hlsl").write_text("mine")
        self.assertIn("as it was before --resume", self.hunt(*args))
        (finding / "README.md").unlink()
        self.assertRegex(self.hunt(*args), r"Not exported: .* already exists.*\n\n2 passed, 1 failed")
        self.assertEqual((finding / "shader.hlsl").read_text("utf-8"), "mine")

    def test_ctrl_c_among_the_exports_still_sums_up(self):
        args = ["fuzz", "--fault", "cast-to-own-type-dropped", "--count", "45", "--out", "hunt"]
        with subprocess.Popen([TILECHECK, *args], cwd=self.folder, stdout=subprocess.PIPE, text=True) as process:
            next(line for line in process.stdout if "statements left" in line)
            process.send_signal(signal.SIGINT)
            self.assertRegex(process.stdout.read(), r"Not exported: interrupted\n\n\d+ passed, 5 failed")
        self.assertEqual(process.returncode, -signal.SIGINT)

    def test_the_report_of_a_time_out_has_its_limit(self):
        self.hunt("hang-on-second-wave", "--count", 6, "--timeout", 1.5, "--shrink-time", 0, "--out", "hunt")
        report = (self.folder / "hunt" / "findings" / "random.s1.k5" / "README.md").read_text("utf-8")
        self.assertRegex(report, r"tilecheck run random.* --timeout 1\.5\n")

    def test_an_avoided_kernel_does_not_run(self):
        fault, count = "matvec-overwrites-live-bias", ["--count", 60, "--shrink", 0]
        self.hunt(fault, *count, "--avoid", "Cast,MatVec+f64+group")
        output = self.hunt(fault, *count, "--avoid", "Cast,MatVec+thread", code=0)
        self.assertRegex(output, r"\d+ cases: --avoid lists MatVec\+thread")

    def test_the_findings_do_not_depend_on_the_number_of_workers(self):
        args = ["cast-to-own-type-dropped", "--count", 60, "--shrink", 3]
        alone = self.hunt(*args, "--jobs", 1)
        self.assertEqual(self.hunt(*args, "--jobs", 3), alone)
        self.assertEqual(self.hunt(*args, "--jobs", 9), alone)  # Three for each failure.

    def test_nor_does_an_export(self):
        for jobs in "1", "4":
            self.tilecheck("export", "random.s1.k35", jobs, "--fault", "cast-to-own-type-dropped", "--jobs", jobs)
        self.assertIn("left after shrinking", (self.folder / "1" / "README.md").read_text("utf-8"))
        for name in "shader.hlsl", "pipeline.yaml":
            self.assertEqual((self.folder / "1" / name).read_bytes(), (self.folder / "4" / name).read_bytes())

    def test_export_shrinks_a_hand_written_case(self):
        args = ["convert.f32.i32.x32", "--fault", "float-to-int-truncates"]
        self.tilecheck("export", args[0], "small", *args[1:])
        self.tilecheck("export", args[0], "whole", *args[1:], "--shrink-time", 0)
        small, whole = ((self.folder / name / "pipeline.yaml").stat().st_size for name in ("small", "whole"))
        self.assertLess(small, 1000)
        self.assertGreater(whole, 20000)
        self.assertIn("1 of 1 ", (self.folder / "small" / "README.md").read_text("utf-8"))
        self.assertLess(len((self.folder / "small" / "shader.hlsl").read_text("utf-8").splitlines()), 20)
