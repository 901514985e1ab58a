"""Memory follows the data. Each test compares a large job's peak with a tiny one's."""

import json
import os
import subprocess

from harness import TILECHECK, ProgramTest
from test_exec import COPY, SETS, copying


class Growth(ProgramTest):
    def peak(self, *args, code):
        """In bytes, of the largest process."""
        with subprocess.Popen([TILECHECK, *args], cwd=self.folder, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(os.waitstatus_to_exitcode(status), code)
        return usage.ru_maxrss * 1024

    def test_a_layout_conversion_needs_only_its_two_buffers(self):
        def converting(side):
            rest = (
                f"  - {{ Name: A, Format: UInt8, FillSize: {side * side}, FillValue: 3 }}\n"
                f"  - {{ Name: B, Format: UInt8, Data: [] }}\n{SETS}"
                f"Steps:\n  - Dispatch: {{}}\n  - ConvertLayout: {{ Format: UInt8, Rows: {side}, Columns: {side},\n"
                "      From: { Name: A, Layout: RowMajor }, To: { Name: B, Layout: MulOptimal } }\n"
            )
            (self.folder / "p.yaml").write_text(copying("Format: Hex32, Data: [1]", rest=rest))
            return self.peak("exec", "p.yaml", COPY, code=0)

        self.assertLess(converting(4096) - converting(16), 2.5 * 4096 * 4096)

    def test_a_report_holds_each_failure_once(self):
        case = "multiply.wave.f16_f16_f32.16x16x16.*"
        self.tilecheck("run", case, "--wave", 32, "--fault", "layouts-swapped", "--out", "run", code=1)
        header, results = self.folder / "run" / "run.json", self.folder / "run" / "results.jsonl"
        failure = json.loads(results.read_text("utf-8").splitlines()[0])

        def reporting(count):
            header.write_text(json.dumps({**json.loads(header.read_text("utf-8")), "case_count": count}))
            with results.open("w") as lines:
                lines.writelines(json.dumps({**failure, "name": f"multiply.n{i}"}) + "\n" for i in range(count))
            return self.peak("report", "run", "--html", "page", "--junit", "xml", code=1)

        self.assertLess(reporting(2000) - reporting(1), 2 * 2000 * len(json.dumps(failure)))
