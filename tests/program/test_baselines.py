"""Gating on a baseline."""

import csv
import io

from runs import BRIEF, FAILING, FAULT, ONE, RunTest


class Baselines(RunTest):
    def gate(self, baseline, *args, code):
        self.write("known.csv", baseline)
        return self.tilecheck(
            "run", ONE, FAILING, *BRIEF, "--baseline", "known.csv", *args, code=code
        )

    def test_one_run_s_failures_are_the_next_baseline(self):
        self.gate("", *FAULT, "--out", "first", code=1)
        failures = self.read("first/failures.csv")
        self.assertEqual(failures, f"{FAILING},Fail\n")
        known = self.gate(failures, *FAULT, "--out", "second", code=0).stdout
        self.assertTrue(
            known.endswith(
                "1 known failure, 0 unexpected results.\n1 passed, 1 failed, 0 skipped\n"
            )
        )
        self.assertEqual(self.read("second/failures.csv"), failures)

    def test_whatever_differs_from_it_fails_the_run(self):
        for baseline, args, words in [
            (f"{FAILING},Fail", (), f"{FAILING}: pass, but the baseline expects fail"),
            (f"{FAILING},Crash", FAULT, f"{FAILING}: fail, but the baseline expects crash"),
            ("no.such.case,Fail", FAULT, f"{FAILING}: fail, but the baseline does not list it"),
        ]:
            self.assertIn(words, self.gate(baseline, *args, code=1).stdout)

    def test_a_failure_cannot_hide_as_a_skip(self):
        case = ONE.replace("f16", "i32")
        self.write("known.csv", f"{case},Fail\n")
        args = ("run", ONE, case, "--device", "cpu:warp-preview", "--baseline", "known.csv")
        self.assertIn("skip, but the baseline expects fail", self.tilecheck(*args, code=1).stdout)

    def test_as_people_save_it(self):
        self.tilecheck("run", ONE, FAILING, *BRIEF, *FAULT, "--out", "out", code=1)
        for saved in [
            f"\ufeff{FAILING},Fail\r\n\r\n",
            f"\r{FAILING.upper()},FAIL\r",
            f'Name;Status\n"{FAILING}";"fail";\n;;\n',
            f"  {FAILING}\tFail\u00a0",
            f"{FAILING},ExpectedFail,0.25\n{FAILING},Fail\n{ONE},Pass\n",
        ]:
            with self.subTest(saved):
                self.tilecheck("report", "out", "--baseline", self.write("known.csv", saved))

    def test_what_is_unclear_is_refused_by_line(self):
        for saved, words in [
            (f"\n{FAILING}\n", "known.csv:2: expected 'name,Status'"),
            (f"{FAILING},Fial", "did you mean Fail"),
            (f"{FAILING},Fail\n{FAILING},Crash", "known.csv:2: seed.matvec"),
            (f"{FAILING},Flake", "--skips"),
            ("seed.*,Fail", "not the name of one case"),
            (f"{FAILING},Fail".encode("utf-16"), "UTF-16"),
        ]:
            self.assertIn(words, self.gate(saved, code=2).stderr)

    def test_comments_give_causes_and_survive(self):
        baseline = f"# Our failures\n\n# Bug 12,=1+1\n# is open\n{ONE},Pass\n{FAILING},Fail\n"
        out = self.gate(baseline, *FAULT, "--out", "first", code=0).stdout
        self.assertIn(f"Known failures:\n  {FAILING}: Bug 12,=1+1 is open\n", out)
        failures = self.read("first/failures.csv")
        self.assertEqual(failures, f"# Bug 12, =1+1\n# is open\n{FAILING},Fail\n")
        cells = [cell for row in csv.reader(io.StringIO(failures)) for cell in row]
        self.assertFalse([cell for cell in cells if cell.startswith("=")])
        fixed = self.gate(f"# Other\n{FAILING},Fail # Bug 13\n", code=1).stdout
        self.assertIn("the baseline expects fail: Bug 13", fixed)
