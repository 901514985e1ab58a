"""exec --compare and --wave."""

import json
import math
import struct

from harness import ROOT, ProgramTest

LEGAL = ROOT / "examples" / "legal"
SHADERS = ROOT / "tests" / "shaders" / "pipeline"
MLP = LEGAL / "mlp_f16.dxil"
GEMM = LEGAL / "wave_gemm_f16.dxil"
# Their products round in other ways than those of `reference`.
OTHERS = "cpu:contrary,cpu:truncating"


def example(name):
    return LEGAL / f"{name}.yaml", LEGAL / f"{name}.dxil"


def noise(format, size, seed, **more):
    return {"Format": format, "FillSize": size, "FillRandom": {"Seed": seed, **more}}


def network(output="Half"):
    return {
        "Weights": noise("Half", 1680, 1),
        "In": noise("Half", 1440, 2),
        "Out": {"Format": output, "FillSize": 720},
    }


def product(**more):
    """Of a 32x64 and a 64x32 matrix."""
    return {
        "Sizes": {"Format": "UInt32", "Data": [32, 64, 0, 0]},
        "A": noise("Half", 4096, 1, **more),
        "B": noise("Half", 4096, 2, **more),
        "C": {"Format": "Float32", "FillSize": 4096},
    }


class CompareTest(ProgramTest):
    def exec(self, buffers, shader, *args, groups=(2, 2, 1), code=0):
        pipeline = {
            "Shaders": [{"Stage": "Compute", "Entry": "main"}],
            "DispatchParameters": {"DispatchGroupCount": groups},
            "Buffers": [{"Name": name, **buffer} for name, buffer in buffers.items()],
            "DescriptorSets": [{"Resources": [{"Name": name} for name in buffers]}],
        }
        (self.folder / "p.yaml").write_text(json.dumps(pipeline))
        return self.tilecheck("exec", "p.yaml", shader, *args, code=code)

    def outputs(self, *args, **keys):
        """The one output of each compared device."""
        report = json.loads(self.exec(*args, "--json", **keys).stdout)
        return [output for device in report["compared"] for output in device["outputs"]]

    def verdicts(self, *args, **keys):
        return [output["verdict"] for output in self.outputs(*args, **keys)]


class Verdicts(CompareTest):
    def test_exact_data_is_identical(self):
        done = self.tilecheck("exec", *example("mlp_f16"), "--compare", "cpu:contrary")
        self.assertEqual(
            done.stdout,
            "== cpu\npass u0\n1 passed, 0 failed\n== cpu:contrary\npass u0\n1 passed, 0 failed\n"
            "== cpu:contrary against cpu\nsame u0: 512 elements\n",
        )

    def test_legal_devices_differ_by_rounding_only(self):
        self.assertEqual(self.verdicts(product(), GEMM, "--compare", OTHERS), ["rounding-only"] * 2)
        self.assertEqual(self.verdicts(network(), MLP, "--compare", "cpu:contrary"), ["rounding-only"])

    def test_a_fault_is_more_than_rounding(self):
        for buffers, shader, fault in (
            (product(), GEMM, "layouts-swapped"),
            (product(), GEMM, "f16-products-summed-in-f16"),
            (product(), GEMM, "accumulator-narrowed-to-f16"),
            (network(), MLP, "layouts-swapped"),
        ):
            with self.subTest(fault):
                verdicts = self.verdicts(buffers, shader, "--fault", fault, "--compare", "cpu", code=1)
                self.assertEqual(verdicts, ["more-than-rounding"])

    def test_where_sums_are_exact_the_least_difference_is_too_much(self):
        # With both signs, matrix hardware may lose the last bits even of an exact sum.
        for least, words in (0, "which it does not change"), (-64, "which it moves by at most 0."):
            whole = product(Min=least, Max=64, WholeNumbers=True)
            (output,) = self.outputs(whole, GEMM, "--fault", "accumulator-narrowed-to-f16", "--compare", "cpu", code=1)
            self.assertEqual(output["verdict"], "more-than-rounding")
            self.assertIn(words, output["reason"])

    def test_ordinary_arithmetic_may_round_too(self):
        buffers = {"In": noise("Float32", 256 * 64, 1), "Out": {"Format": "Float32", "FillSize": 256}}
        shader = SHADERS / "wave_size.sum.dxil"
        verdicts = self.verdicts(buffers, shader, "--compare", "cpu:contrary", groups=(64, 1, 1))
        self.assertEqual(verdicts, ["rounding-only"])

    def test_runs_side_by_side_give_what_they_give_in_turn(self):
        buffers = {"In": noise("Float32", 256 * 64, 1), "Out": {"Format": "Float32", "FillSize": 256}}
        args = buffers, SHADERS / "wave_size.sum.dxil", "--compare", "cpu:contrary", "--jobs"
        self.assertEqual(self.outputs(*args, 1, groups=(64, 1, 1)), self.outputs(*args, 5, groups=(64, 1, 1)))

    def test_what_cannot_be_told_is_not_a_success(self):
        (output,) = self.outputs(network("Hex32"), MLP, "--compare", "cpu:contrary", code=1)
        self.assertEqual(output["verdict"], "undecided")
        self.assertIn("Hex32 does not say what numbers", output["reason"])

        # The sum is 1 or 0, as the 1 is added after the large terms have cancelled or before.
        cancelling = {"Format": "Float32", "Data": [1e8, *[0] * 7, -1e8, 1, *[0] * 54]}
        buffers = {"In": cancelling, "Out": {"Format": "Float32", "FillSize": 4}}
        shader = SHADERS / "wave_size.sum.dxil"
        (output,) = self.outputs(buffers, shader, "--compare", "cpu:contrary", groups=(1, 1, 1), code=1)
        self.assertEqual(output["verdict"], "undecided")
        self.assertIn("as much as their own size", output["reason"])

        tickets = {"Out": {"Format": "Int32", "FillSize": 516}}
        shader = SHADERS / "wave_size.tickets.dxil"
        (output,) = self.outputs(tickets, shader, "--seed", 1, "--compare", "cpu:contrary", groups=(1, 1, 1), code=1)
        self.assertEqual(output["verdict"], "undecided")
        self.assertIn("order in which waves run", output["reason"])


class Figures(CompareTest):
    def test_they_are_those_of_the_saved_outputs(self):
        def saved(device):
            self.exec(product(), GEMM, "--device", device, "--save", "out", "--save-as", "raw")
            return struct.unpack("1024f", (self.folder / "out" / "C.bin").read_bytes())

        errors = [abs(a - b) for a, b in zip(saved("cpu"), saved("cpu:truncating"))]
        (output,) = self.outputs(product(), GEMM, "--compare", "cpu:truncating")
        self.assertEqual((output["total"], output["differing"]), (1024, 1024 - errors.count(0)))
        self.assertEqual(output["largest_error"], max(errors))
        self.assertAlmostEqual(output["rms_error"] / math.sqrt(sum(e * e for e in errors) / 1024), 1)
        self.assertEqual(output["worst"]["place"], f"C[{errors.index(max(errors))}]")
        self.assertRegex(
            self.exec(product(), GEMM, "--compare", "cpu:truncating").stdout,
            rf"\nnear C: {output['differing']} of 1024 elements differ, by rounding only\n"
            r"  largest error \S+, RMS error \S+; NaNs: 0 on cpu, 0 on cpu:truncating\n"
            r"  worst is C\[\d+\]: .* on cpu, .* on cpu:truncating\n$",
        )

    def test_a_nan_against_a_number(self):
        buffers = product()
        buffers["A"] = {"Format": "Half", "FillSize": 4096}
        buffers["B"] = {"Format": "Half", "FillSize": 4096, "FillValue": "inf"}
        (output,) = self.outputs(buffers, GEMM, "--fault", "multiply-skips-zeros", "--compare", "cpu", code=1)
        self.assertEqual((output["verdict"], output["nans"], output["expected_nans"]), ("more-than-rounding", 1024, 0))


class Devices(CompareTest):
    def test_a_crash_or_a_hang_costs_one_device(self):
        for fault, words in ("crash-on-multiply", "SIGABRT"), ("hang-on-multiply", "timed out"):
            args = "--fault", fault, "--timeout", 2, "--compare", OTHERS, "--json"
            report = json.loads(self.tilecheck("exec", *example("wave_gemm_f16"), *args, code=1).stdout)
            self.assertEqual((report["error"]["kind"], report["error"]["stage"]), ("failure", "dispatch"))
            self.assertIn(words, report["error"]["text"])
            first, second = report["compared"]
            self.assertEqual(first["results"], [{"name": "u0", "status": "pass"}])
            self.assertEqual((second["against"], second["outputs"][0]["verdict"]), ("cpu:contrary", "identical"))

    def test_a_device_that_declines_is_named(self):
        done = self.tilecheck("exec", *example("wave_gemm_f16"), "--compare", "cpu:lavapipe,cpu:contrary", code=3)
        self.assertIn("cpu:lavapipe cannot run", done.stderr)
        self.assertIn("== cpu:contrary against cpu\nsame u0", done.stdout)

    def test_bad_lists(self):
        for devices, words in ("cpu,", "is not a list"), ("vulcan", "did you mean vulkan"):
            self.assertIn(words, self.tilecheck("exec", *example("mlp_f16"), "--compare", devices, code=2).stderr)

    def test_a_job_without_outputs_is_refused(self):
        done = self.exec({}, SHADERS / "idle.dxil", "--compare", "cpu", code=2)
        self.assertIn("nothing to compare", done.stderr)


class WaveSize(CompareTest):
    def lanes(self, *args, code=0):
        buffers = {"Out": {"Format": "Int32", "FillSize": 4}}
        return self.exec(buffers, SHADERS / "wave_size.dxil", *args, groups=(1, 1, 1), code=code)

    def test_it_is_chosen_on_every_device(self):
        self.assertIn("[ 32 ]", self.lanes().stdout)
        self.assertIn("[ 128 ]", self.lanes("--wave", 128).stdout)
        self.assertIn("DIFF Out: 1 of 1", self.lanes("--compare", "cpu:contrary", code=1).stdout)
        self.assertIn("same Out", self.lanes("--compare", "cpu:contrary", "--wave", 16).stdout)

    def test_what_is_not_allowed_is_refused(self):
        self.assertIn("the device allows 32 to 64", self.lanes("--wave", 8, "--device", "cpu:wave64", code=3).stderr)
        done = self.tilecheck("exec", *example("wave_gemm_f16"), "--wave", 64, code=3)
        self.assertIn("the shader allows only 32", done.stderr)
        self.assertIn("--wave: '12' is not", self.lanes("--wave", 12, code=2).stderr)

    def test_the_checks_still_try_other_sizes(self):
        checked = self.lanes("--wave", 8, "--check", code=1)
        self.assertIn("depends on the wave size: with wave size 32", checked.stdout)
