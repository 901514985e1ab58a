"""export. A stand-in gives a case's DXIL where the real compiler is not at hand."""

import json
import shutil

from harness import ROOT, ProgramTest

NO_DXC = {"DXC": "absent-dxc"}
EXPORTED = ROOT / "tests" / "shaders" / "exported"
IDLE = ROOT / "tests" / "shaders" / "pipeline" / "idle.dxil"


class Export(ProgramTest):
    def export(self, case, *args, code=0):
        done = self.tilecheck("export", case, case, *args, code=code, env=NO_DXC)
        return self.folder / case, done

    def test_a_case_of_every_family(self):
        names = self.tilecheck("list").stdout.split()
        families = {name.split(".")[0]: name for name in names}
        self.assertGreater(len(families), 5)
        del families["caps"]
        for case in families.values():
            with self.subTest(case):
                folder, done = self.export(case)
                self.assertIn("no DXC", done.stderr)
                self.assertIn("#include <dx/linalg.h>", (folder / "shader.hlsl").read_text())
                self.assertTrue((folder / "shader.comp").exists() or "no GLSL" in done.stderr)
                self.assertIn(case, (folder / "README.md").read_text())
                # The pipeline is sound, and a shader that does nothing does not meet it.
                done = self.tilecheck("exec", "--json", folder / "pipeline.yaml", IDLE, code=1)
                self.assertIn("fail", [result["status"] for result in json.loads(done.stdout)["results"]])
