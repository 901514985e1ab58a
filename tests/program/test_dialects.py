"""`exec` and `inspect` on DXIL of each dialect. All that is newer than main was made by a stand-in."""

import json

import test_d3d12
from harness import ROOT
from test_dxc import UNSIGNED_SPLAT
from test_dxil import POISON, SHADERS, ShaderTest, buffer, flat, floats, words

NEWEST = ROOT / "examples" / "newest"
AMBIGUOUS = "could be in the preview dialect or in one of main's"
DRIVERS_DIFFER = "drivers differ on 8-bit tiles in word arrays"


class Forms(ShaderTest):
    def dialect(self, shader):
        return json.loads(self.tilecheck("inspect", shader, "--json").stdout)["dialect"]

    def test_the_newest_examples_pass(self):
        pipelines = list(NEWEST.glob("*.yaml"))
        self.assertEqual(len(pipelines), 4)
        for pipeline in pipelines:
            shader = pipeline.with_suffix(".dxil")
            with self.subTest(pipeline.stem):
                self.assertEqual(self.dialect(shader), "main-renumbered")
                for options in ([], ["--check"]):
                    done = self.tilecheck("exec", pipeline, shader, *options)
                    self.assertRegex(done.stdout, r"\n[1-9] passed, 0 failed\n$")

    def test_operands_and_opcodes_tell_the_dialect(self):
        for build, dialect in [
            ("packed_sum.dxil", "main"),
            ("packed_sum.bitwise.dxil", None),
            ("dialects.bitwise.dxil", "main-bitwise"),
            ("packed_sum.signed.dxil", "main-signed"),
            ("packed_sum.renumbered.dxil", "main-renumbered"),
            ("aggregates.dxil", "main-renumbered"),  # It mixes two.
        ]:
            self.assertEqual(self.dialect(SHADERS / build), dialect, build)

    def test_a_packed_accumulation_adds_to_the_bits(self):
        both_halves = 1000 * 0x10001
        sums = {"Out": words(32 + i + (0 if 4 <= i < 8 else both_halves) for i in range(12))}
        for build in self.builds_of("packed_sum"):
            self.check(build, {}, sums)
            self.assertIn("followed the current rules", self.output)
            self.assertEqual(AMBIGUOUS in self.output, "bitwise" in build, build)
        self.check("packed_sum.bitwise.dxil", {}, sums, "--group-shared-rules", "current")
        self.assertNotIn(AMBIGUOUS, self.output)

    def test_structs_and_arrays_as_values(self):
        records = flat([lane, 60, 40, 10] if lane % 2 else [10, lane, 40, 10] for lane in range(4))
        self.check("aggregates.dxil", {}, {"Out": words(records + [POISON] * 16 + [65534] * 16)})

    def test_static_matrices(self):
        tiles = floats([3] * 16 + [POISON] * 16 + [7] * 16)
        self.check("static_matrices.dxil", {"In": words([2, 1])}, {"Out": tiles}, "--check")


class ByteTilesInWords(ShaderTest):
    def test_what_the_preview_rules_pack(self):
        def packed(*starts):
            return buffer("UInt8", flat([start + i, 0, 0, 0] for start in starts for i in range(4)))

        converted = buffer("UInt8", range(32, 64))
        outputs = {"Floats": packed(32, 48), "FromRoomy": converted, "FromTight": packed(0, 8)}
        self.check("byte_tiles", {}, outputs, "--group-shared-rules", "preview")
        self.assertIn(DRIVERS_DIFFER, self.output)

    def test_the_check_warns_under_the_preview_rules_only(self):
        files = SHADERS / "fp8_packed_store.yaml", SHADERS / "fp8_packed_store.dxil"
        warning = "warning: Matrix::Store writes an 8-bit tile in an array of words, on which drivers differ"
        said = self.tilecheck("exec", "--check", *files).stdout
        self.assertIn(warning, said)
        self.assertIn("1 passed, 0 failed", said)
        said = self.tilecheck("exec", "--check", *files, "--group-shared-rules", "current", code=1).stdout
        self.assertNotIn(warning, said)
        self.assertIn("[overlapping-stride]", said)


class OnADriver(test_d3d12.DoubleTest):
    def test_a_sign_that_the_dxil_cannot_carry_is_not_demanded(self):
        self.behave()
        result = self.cases(UNSIGNED_SPLAT, "--wave", 32, "--skip-dialect-check", code=3)[UNSIGNED_SPLAT]
        self.assertIn("cannot tell a driver the sign", result["reason"])
        self.assertEqual(self.compilations(), [])
