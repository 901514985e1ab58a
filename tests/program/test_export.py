"""export.

tests/shaders/exported holds the shader.dxil that export wrote for a few cases, so that these tests
need no compiler. If $DXC is set, a case of every family is compiled and run as well.
"""

import json
import os

from harness import ROOT, ProgramTest

NO_DXC = {"DXC": "absent-dxc"}
SHADERS = ROOT / "tests" / "shaders"
SEED = "seed.contention.vector.f16.1x8.single"


class Export(ProgramTest):
    def export(self, case, *args, code=0, env=NO_DXC):
        return self.tilecheck("export", case, case, *args, code=code, env=env)

    def statuses(self, case, shader, *args):
        done = self.tilecheck("exec", "--json", f"{case}/pipeline.yaml", shader, *args, code=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return {result["status"] for result in json.loads(done.stdout)["results"]}

    def test_a_case_of_every_family(self):
        families = {name.split(".")[0]: name for name in self.tilecheck("list").stdout.split()[::-1]}
        self.assertGreater(len(families), 15)
        self.assertIn("has no shader", self.export(families.pop("caps"), code=3).stderr)
        for case in families.values():
            with self.subTest(case):
                notes = self.export(case, env={} if os.environ.get("DXC") else NO_DXC).stderr
                folder = self.folder / case
                self.assertIn("#include <dx/linalg.h>", (folder / "shader.hlsl").read_text())
                self.assertIn(case, (folder / "README.md").read_text())
                self.assertNotEqual((folder / "shader.comp").exists(), "no GLSL" in notes)
                self.assertNotEqual((folder / "shader.dxil").exists(), "no DXIL" in notes)
                self.assertIn("fail", self.statuses(case, SHADERS / "pipeline" / "idle.dxil"))
                if (folder / "shader.dxil").exists():
                    self.assertEqual(self.statuses(case, folder / "shader.dxil"), {"pass"})

    def test_exec_runs_it_on_any_legal_device(self):
        shaders = list(SHADERS.glob("exported/*.dxil"))
        self.assertEqual(len(shaders), 3)
        for shader in shaders:
            self.export(shader.stem, "--seed", 5)
            for device in "cpu", "cpu:contrary":
                with self.subTest(shader.stem, device=device):
                    self.assertEqual(self.statuses(shader.stem, shader, "--device", device), {"pass"})

    def test_extensions_are_used_only_where_needed(self):
        for shader in SHADERS.glob("exported/*.dxil"):
            self.export(shader.stem)
            text = (self.folder / shader.stem / "pipeline.yaml").read_text()
            readme = (self.folder / shader.stem / "README.md").read_text()
            needs_extensions = shader.stem.startswith("outer_product")
            self.assertEqual("TilecheckVersion: 1" in text, needs_extensions)
            self.assertEqual("offloader" in readme, not needs_extensions)

    def test_the_wave_size_can_be_chosen(self):
        self.export(SEED, "--wave", 8)
        self.assertIn("[WaveSize(8)]", (self.folder / SEED / "shader.hlsl").read_text())

    def test_no_file_is_replaced(self):
        (self.folder / SEED).mkdir()
        (self.folder / SEED / "README.md").write_text("mine")
        self.assertIn("README.md already exists", self.export(SEED, code=2).stderr)
        self.assertEqual([file.read_text() for file in (self.folder / SEED).iterdir()], ["mine"])

    def test_bad_requests_write_nothing(self):
        self.assertIn(SEED, self.export(SEED[:-1], code=2).stderr)
        self.assertIn("absent-dxc", self.export(SEED, "--dxc", "./absent-dxc", code=3).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])
