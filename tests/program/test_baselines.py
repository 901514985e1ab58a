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


class Updating(RunTest):
    """ONE passes, FAILING fails, and no other case runs."""

    def setUp(self):
        super().setUp()
        self.tilecheck("run", ONE, FAILING, *BRIEF, *FAULT, "--out", "out", code=1)

    def updated(self, baseline, *args):
        self.write("known.csv", baseline)
        self.tilecheck("report", "out", "--failures", "known.csv", *args, code=None)
        return (self.folder / "known.csv").read_bytes().decode()

    def test_what_did_not_run_or_still_holds_stays_to_the_letter(self):
        kept = f"# Ours\r\n\r\nName;Status\r\n# Bug 1\r\nZ.z;Crash # Bug 2\r\n{FAILING};Fail\r\n{ONE};Pass\r\n# End"
        self.assertEqual(self.updated(kept), kept)
        self.assertEqual(self.updated(kept, "--baseline", "known.csv"), kept)

    def test_what_is_out_of_date_goes_and_a_new_failure_takes_no_old_cause(self):
        new = f"{FAILING},Fail\n"
        for before, after in [
            (f"# A\n{ONE},Fail\nb,Fail", f"# A\nb,Fail\n\n{new}"),
            (f"# A\n{ONE},Fail\n# B\nb,Fail\n", f"# B\nb,Fail\n\n{new}"),
            (f"{new}\n# A\n# More\n{ONE},Fail\n\nb,Fail\n", f"{new}\nb,Fail\n"),
            (f"# F\n{new}{ONE},Fail\n\nb,Fail\n", f"# F\n{new}\nb,Fail\n"),
            (f"# A\r\n{FAILING},Crash\r\n", f"{FAILING},Fail\r\n"),
        ]:
            with self.subTest(before):
                self.assertEqual(self.updated(before).replace("\r", ""), after.replace("\r", ""))
                self.tilecheck("report", "out", "--baseline", "known.csv")
        self.assertEqual(self.updated("b,Fail\r\n"), f"b,Fail\r\n\r\n{FAILING},Fail\r\n")

    def test_a_new_file_starts_from_the_baseline(self):
        self.write("old.csv", f"# A\na,Fail\n{FAILING},Fail\n")
        self.tilecheck("report", "out", "--baseline", "old.csv", "--failures", "new.csv")
        self.assertEqual(self.read("new.csv"), self.read("old.csv"))
        self.assertEqual(self.updated("b,Fail\n", "--baseline", "old.csv"), "b,Fail\n\n" + self.read("old.csv"))

    def test_a_case_in_the_skip_list_did_not_run(self):
        self.tilecheck("run", ONE, FAILING, *BRIEF, "--skips", self.write("skips", FAILING), "--out", "less")
        self.tilecheck("report", "less", "--failures", self.write("known.csv", f"{FAILING},Crash\n"))
        self.assertEqual(self.read("known.csv"), f"{FAILING},Crash\n")

    def test_a_resumed_run_keeps_the_entries_of_its_own_file(self):
        baseline = self.write("out/failures.csv", f"a,Fail\n{FAILING},Fail\n")
        self.tilecheck("run", ONE, FAILING, *BRIEF, *FAULT, "--out", "out", "--resume", "--baseline", baseline)
        self.assertEqual(self.read(baseline), f"a,Fail\n{FAILING},Fail\n")

    def test_any_other_file_is_left_alone(self):
        said = self.tilecheck("report", "out", "--failures", self.write("notes", "To do\n"), code=2)
        self.assertIn("nothing but a baseline: notes:1", said.stderr)
        self.assertEqual(self.read("notes"), "To do\n")
