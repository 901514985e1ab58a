"""The HTML report, in headless Chromium."""

import json
import shlex
import shutil

from browser import Browser
from harness import ROOT
from runs import BRIEF, FAILING, HOSTILE, ONE, RunTest

STORED = ROOT / "tests/formats/1/run"


class Page(RunTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, *args, address=""):
        self.tilecheck("report", *args, "--html", "page.html", code=None)
        self.browser.open((self.folder / "page.html").as_uri() + address)
        return self.browser

    def tearDown(self):
        trouble = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")
        self.assertEqual(self.browser.seen(*trouble), [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def with_status(self, *statuses):
        return [one["name"] for one in self.results(STORED) if one["status"] in statuses]

    def test_groups_grid_and_filter_lead_to_their_cases(self):
        page = self.open(STORED)
        listed = lambda: page.texts(".row span")
        self.assertEqual(listed(), self.with_status("fail", "crash"))
        titles = page.texts("#diagnoses h3")
        self.assertIn("Same output as the fault vector-read-as-packed", titles)
        page.click(f"#diagnoses .card:nth-child({[t[:5] for t in titles].index('Crash') + 1})")
        self.assertEqual(listed(), self.with_status("crash"))
        self.assertIn("planted fault: crashing", page.texts("#detail .output")[0])

        page.click("#grid .cell[title^='matvec thread i8:']")
        self.assertEqual(listed(), self.with_status("fail"))
        page.click("#skips .reason")
        self.assertEqual(listed(), self.with_status("skip"))
        page.click("#subset button")
        page.type("#filter input", "VECTOR.*single type=f16")
        self.assertEqual(listed(), [ONE])
        page.type("#filter input", "nothing of the kind")
        self.assertEqual(page.texts("#list"), ["No case matches."])

    def test_a_failure_has_its_map_shader_and_command(self):
        shutil.copytree(STORED, self.folder / "run")
        failure = next(one for one in self.results("run") if one["name"] == FAILING)
        failure["evidence"]["mismatches"][0].update(rows=2, columns=3, map="48")
        self.write("run/results.jsonl", json.dumps(failure) + "\n")
        page = self.open("run", address=f"#case={FAILING}")
        is_red = """(() => {
          const canvas = document.querySelector("canvas"), size = canvas.width / 3;
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          const isRed = (pixel) => +(data[4 * pixel] > data[4 * pixel + 1]);
          return [0, 1].map((y) => [0, 1, 2].map((x) => isRed((y * canvas.width + x) * size)));
        })()"""
        self.assertEqual(page.evaluate(is_red), [[0, 1, 0], [0, 1, 0]])
        self.assertEqual(page.texts(".shader"), [failure["evidence"]["shader"]])
        self.assertEqual(
            shlex.split(page.texts(".command pre")[0])[:3], ["tilecheck", "run", FAILING]
        )

    def test_a_failure_has_its_inputs(self):
        self.tilecheck("run", FAILING, "--fault", "vector-read-as-packed", "--out", "run", code=1)
        page = self.open("run", address=f"#case={FAILING}")
        self.assertEqual(
            page.texts(".input"),
            [
                "matrix row 0 (I8, from byte 128): 1, -2, 3, -4, 5, -6, 7, -8",
                "input (F32, from byte 128): 1.5, -1.5, 2.5, -2.5, 127.6, -128.6, 200, -200",
            ],
        )

    def test_a_column_is_drawn_as_a_column(self):
        shutil.copytree(STORED, self.folder / "run")
        failure = next(one for one in self.results("run") if one["name"] == FAILING)
        failure["evidence"]["mismatches"][0].update(rows=4, columns=1, map="8")
        self.write("run/results.jsonl", json.dumps(failure) + "\n")
        page = self.open("run", address=f"#case={FAILING}")
        shape = '(({width, height}) => height / width)(document.querySelector("canvas"))'
        self.assertEqual(page.evaluate(shape), 4)

    def test_a_pass_that_vanished_leads_to_its_case(self):
        self.tilecheck("run", ONE, FAILING, *BRIEF, "--out", "both")
        self.tilecheck("run", ONE, *BRIEF, "--out", "one")
        page = self.open("both", "one")
        self.assertEqual(page.texts("#changes h3"), ["Passes that vanished"])
        page.click("#changes .card")
        self.assertEqual(page.texts(".row span"), [FAILING])

    def test_runs_stand_side_by_side(self):
        self.tilecheck("run", ONE, FAILING, *BRIEF, "--out", "good")
        page = self.open("good", STORED)
        self.assertEqual(len(page.texts("#runs .card")), 2)
        page.click("#changes .card")
        page.type("#filter input", FAILING)
        self.assertEqual(page.texts(".row b"), ["pass", "fail"])
        self.assertEqual(len(page.texts("#detail .outcome")), 2)

    def test_a_driver_s_text_stays_text(self):
        self.hostile_run("<b>")
        page = self.open("<b>")
        for place in ("#runs p", ".outcome p", ".output"):
            self.assertIn(HOSTILE, page.texts(place)[0])
        self.assertEqual(page.texts("img"), [])
        self.assertIn("cpu:it's.json", shlex.split(page.texts(".command pre")[0]))

    def test_a_large_run_draws_only_a_page_of_rows(self):
        shutil.copytree(STORED, self.folder / "run")
        kinds = self.results("run")
        lines = [json.dumps({**kinds[i % len(kinds)], "name": f"case.{i}"}) for i in range(3000)]
        self.write("run/results.jsonl", "\n".join(lines))
        page = self.open("run", address="#status=all")
        self.assertLess(page.evaluate("document.querySelectorAll('*').length"), 2000)
        page.click("#list .more")
        self.assertEqual(len(page.texts(".row")), 400)
        self.assertLess(len(self.read("page.html")), len(self.read("run/results.jsonl")) / 2)
