"""The commands, what they print, and the options for bringing a driver up."""

import os
import pty
import re
import shlex
import subprocess

from harness import ROOT, TILECHECK, with_status
from runs import BRIEF, FAILING, FAULT, ONE, PASSING, RunTest, wait_until


class Commands(RunTest):
    def test_version_and_help(self):
        self.assertRegex(self.tilecheck("--version").stdout, r"^tilecheck \d+\.\d+\.\d+\n$")
        page = self.tilecheck("--help").stdout
        commands = re.findall(r"^  ([a-z]+) ", page, re.MULTILINE)
        self.assertLessEqual({"run", "list", "devices", "caps", "show", "report"}, set(commands))
        for command in commands:
            self.assertIn(f"Usage: tilecheck {command}", self.tilecheck(command, "--help").stdout)

    def test_the_manual_has_every_option(self):
        manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
        for command in ("run", "report"):
            for option in re.findall(r"^  (--\S+)", self.tilecheck(command, "-h").stdout, re.M):
                self.assertTrue(f"`{option}" in manual, option)

    def test_devices_has_every_profile(self):
        listed = [line.split()[0] for line in self.tilecheck("devices").stdout.splitlines()]
        profiles = {f"cpu:{path.stem}" for path in (ROOT / "profiles").glob("*.json")}
        self.assertLessEqual({"cpu"} | profiles, set(listed))

    def test_names_are_unique_and_plain(self):
        names = self.names("--level", "full")
        self.assertEqual(len(names), len(set(names)))
        self.assertEqual([name for name in names if not re.fullmatch(r"[a-z0-9_.]+", name)], [])
        self.assertEqual(self.names("seed.matvec"), self.names("seed.matvec.*"))

    def test_a_family_made_alone_is_as_in_the_whole_catalogue(self):
        names = self.names("--level", "full")
        for family in {name.split(".")[0] for name in names}:
            wanted = [name for name in names if name.startswith(f"{family}.")]
            self.assertEqual(self.names(family, "--level", "full"), wanted)

    def test_show(self):
        shown = self.tilecheck("show", FAILING).stdout
        for part in (FAILING, "Requirements", "#include <dx/linalg.h>"):
            self.assertIn(part, shown)

    def test_captured_capabilities_give_the_same_skips(self):
        self.write(
            "mine.json", self.tilecheck("caps", "--device=cpu:warp-preview", "--json").stdout
        )
        skips = [
            with_status(self.run_cases("seed", "--device", device, "--wave", 8), "skip")
            for device in ("cpu:warp-preview", "cpu:mine.json")
        ]
        self.assertTrue(skips[0])
        self.assertEqual(skips[0], skips[1])

    def test_slips_get_the_nearest_choice(self):
        for args, hint in [
            (["rnu"], "run"),
            (["run", "--devcie", "cpu"], "--device"),
            (["run", "--device", "vulcan"], "vulkan"),
            (["run", "--device", "cpu:warp-preveiw"], "warp-preview"),
            (["run", "--fault", "vector-read-as-pakced"], "vector-read-as-packed"),
            (["run", "--level", "ful"], "full"),
            (["run", "seed.matvek.*"], "seed.matvec.*"),
            (["list", "sed.*"], "seed.*"),
            (["show", FAILING[:-1]], FAILING),
            (["run", "--shard", "0/2"], "from 1 to 2"),
            (["run", "--jobs", "0"], "from 1"),
            (["run", "--timeout", "0"], "more than 0"),
            (["run", "--wave", "3"], "4, 8"),
            (["run", "--resume"], "--out"),
        ]:
            with self.subTest(args):
                self.assertIn(hint, self.tilecheck(*args, code=2).stderr)


class Output(RunTest):
    def test_a_failure_is_explained_and_its_command_works(self):
        out = self.tilecheck("run", FAILING, ONE, *FAULT, "--seed", 7, code=1).stdout
        self.assertRegex(out, r"4 of 4 differ\n.*expected 3336 \(0x00000d08\) +actual -372 \(0x")
        self.assertIn("Rule: ", out)
        self.assertTrue(out.endswith("\n1 passed, 1 failed, 0 skipped\n"))
        again = self.tilecheck(*shlex.split(re.search("Run it again: (.*)", out)[1])[1:], code=1)
        self.assertIn("seed 7", again.stdout)
        self.assertTrue(again.stdout.endswith("\n0 passed, 1 failed, 0 skipped\n"))

    def test_a_skip_names_its_query_and_nothing_but_skips_is_no_success(self):
        case = ONE.replace("f16", "i32")
        out = self.tilecheck("run", case, "--device", "cpu:warp-preview", code=3).stdout
        self.assertRegex(out, f"skip {case}: .*I32.*not supported")

    def test_skips_are_counted_by_kind(self):
        self.tilecheck(
            "run", "splat.*f64*", "--device", "cpu:tier1-minimum", "--out", "out", code=3
        )
        self.assertGreater(len({one["reason"] for one in self.results("out")}), 2)
        summary = self.tilecheck("report", "out", code=3).stdout
        scopes = re.findall(r"cases: construction of Matrix<F64, \*, \*, \*, (\w+)>", summary)
        self.assertEqual(sorted(scopes), ["ThreadGroup", "Wave"])

    def test_a_driver_cannot_command_the_terminal(self):
        out = self.hostile_run("out").stdout
        self.assertIn(r"\x1b[2J\xff", out)
        self.assertEqual(re.findall(r"^\d+ passed.*", out, re.M), ["0 passed, 1 failed, 0 skipped"])

    def test_configurations_that_were_not_executed_are_listed(self):
        device = ("--device", "cpu:tier1-minimum")
        whole = self.tilecheck("run", "advertised", *device).stdout
        count = re.search(r"^(\d+) of \1 advertised configurations executed", whole, re.M)[1]
        self.write("skips", "*\n")
        none = self.tilecheck("run", *device, "--skips", "skips", "--out", "out", code=3).stdout
        left = self.read("out/not-executed.txt").splitlines()
        self.assertEqual(len(left), int(count))
        self.assertIn(
            f"0 of {count} advertised configurations executed. Not executed:\n  {left[0]}", none
        )
        self.assertIn(left[-1], self.tilecheck("report", "out", "--verbose", code=3).stdout)

    def test_only_a_terminal_gets_a_bar(self):
        args = ("run", ONE, *self.products(1), "--fault", "hang-on-multiply", *BRIEF)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.start(*args, stdout=theirs, stderr=theirs)
        screen = bytearray()
        bar = rb"\r\[=+ +\] 1/2, 0 failed, \d+:\d\d left"
        wait_until(lambda: screen.extend(os.read(ours, 4096)) or re.search(bar, screen))

        command = [TILECHECK, *map(str, args), "--timeout", "0.5"]
        piped = subprocess.run(command, capture_output=True, check=False)
        self.assertNotRegex(piped.stdout + piped.stderr, rb"[\r\x1b]")


class BringUp(RunTest):
    def test_in_process_gives_the_same_results_and_takes_the_crash(self):
        args = (FAILING, PASSING, *FAULT, *BRIEF)
        apart, here = (self.run_cases(*args, *more, code=1) for more in ([], ["--in-process"]))
        for result in (*apart.values(), *here.values()):
            del result["seconds"]
        self.assertEqual(apart, here)
        crash = ("run", *self.products(1), "--fault", "crash-on-multiply", "--in-process")
        self.assertLess(self.tilecheck(*crash, code=None).returncode, 0)

    def test_fail_fast(self):
        args = ("seed.contention", "--fault", "accumulate-not-atomic", *BRIEF, "--fail-fast")
        self.assertIn("unfinished", self.tilecheck("run", *args, "--out", "out", code=1).stdout)
        self.assertEqual([one["status"] for one in self.results("out")], ["pass", "fail"])

    def test_repeat_forgives_nothing(self):
        result = self.run_cases(FAILING, *FAULT, *BRIEF, "--repeat", 3, code=1)[FAILING]
        self.assertIn("failed in 3 of 3 runs", result["reason"])
        third = "echo >> calls; [ $(wc -l < calls) = 3 ] && kill -SEGV $PPID; exit 1"
        result = self.run_cases(
            ONE, *self.scripted_compiler(on_shader=third), *BRIEF, "--repeat", 9, code=1
        )
        self.assertEqual((result[ONE]["status"], len(self.read("calls"))), ("crash", 3))

    def test_a_skip_list_keeps_cases_from_running(self):
        self.write("skips", "\ufeff# These hang.\r\n\r\nMultiply.*\r\nno.such.case\r\n")
        args = (ONE, *self.products(2), "--fault", "hang-on-multiply", "--skips", "skips")
        done = self.tilecheck("run", *args)
        self.assertTrue(done.stdout.endswith("1 passed, 0 failed, 2 skipped\n"))
        self.assertIn("'no.such.case' in skips matches no case", done.stderr)
        self.write("skips", f"{ONE},Fail\n")
        self.assertIn("skips:1: ", self.tilecheck("run", "--skips", "skips", code=2).stderr)

    def test_assumed_capabilities_never_ask_and_mark_the_run(self):
        args = (ONE, "--fault", "crash-on-query", "--assume-caps", "reference", "--out", "out")
        self.assertIn("not a conformance result", self.tilecheck("run", *args).stdout)
        self.assertIs(self.header("out")["conformance_result"], False)
        report = self.tilecheck("report", "out", "--html", "page", "--junit", "xml").stdout
        self.assertIn("not a conformance result", report)
        self.assertIn("not a conformance result", self.read("page"))
        self.assertIn('name="conformance_result" value="false"', self.read("xml"))
