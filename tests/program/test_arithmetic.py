"""Matrix units: recordings of real GPUs, caps --measure, and what runs and comparisons make of them."""

import json

from harness import ROOT, ProgramTest
from test_compare import GEMM, CompareTest, product
from vulkan_drivers import drivers

PRODUCTS = ("multiply.*", "matvec.*", "outer_product.*", "rounding.*", "application.*", "seed.matvec.*", "divergence.*")


def built_in(name):
    return json.loads((ROOT / "profiles" / f"{name}.json").read_text("utf-8"))


def unit(products="wave", a="f16", b="f16", result="f32", **more):
    return {"products": products, "a": a, "b": b, "result": result, **more}


class ArithmeticTest(ProgramTest):
    def device(self, base, **choices):
        profile = built_in(base)
        profile["choices"] = choices
        (self.folder / "mine.json").write_text(json.dumps(profile))
        return "cpu:mine.json"

    def caps(self, device, *args, code=0, env=None):
        done = self.tilecheck("caps", "--json", "--device", device, *args, code=code, env=env)
        return json.loads(done.stdout), done.stderr


class Recordings(ProgramTest):
    def test_the_h100_profile_gives_every_bit_and_no_other_does(self):
        pipelines = sorted((ROOT / "tests" / "recordings" / "h100").glob("*.yaml"))
        self.assertEqual(len(pipelines), 6)
        for pipeline in pipelines:
            for device, code in ("cpu:nvidia-h100", 0), ("cpu:nvidia-ampere", 1), ("cpu", 1):
                with self.subTest(pipeline=pipeline.name, device=device):
                    self.tilecheck("exec", pipeline, pipeline.with_suffix(".dxil"), "--device", device, code=code)


class Measure(ArithmeticTest):
    def assert_same_choices(self, measured, device):
        """Each measured product has the adder of the first unit that covers it."""
        got, want = measured["choices"], self.caps(device)[0]["choices"]
        got_units, want_units = got.pop("matrix_units", []), want.pop("matrix_units", [])
        self.assertEqual(got, want)
        self.assertEqual(bool(got_units), bool(want_units))
        for each in got_units:
            keys = {"products", "a", "b", "result", "wave_sizes"} & each.keys()
            covering = (u for u in want_units if all(each[key][0] in u.get(key, each[key]) for key in keys))
            original = next(covering)
            self.assertEqual(each["adder"], original["adder"])
            self.assertIn(each.get("vector_operand"), (None, original.get("vector_operand")))

    def test_it_recovers_a_built_in_profile(self):
        for name in "nvidia-h100", "nvidia-ada", "amd-rdna3", "amd-rdna4", "lavapipe", "truncating", "narrow-tiles":
            with self.subTest(name):
                measured, findings = self.caps(f"cpu:{name}", "--measure")
                self.assertNotIn("NOTHING FITS", findings)
                self.assert_same_choices(measured, f"cpu:{name}")

    def test_it_finds_an_adder_that_no_profile_has(self):
        adder = {"model": "aligned", "block": 4, "alignment_bits": 26, "addend": "last", "rounding": "toward_zero"}
        device = self.device("lavapipe", matrix_units=[unit(adder=adder)], lane_map="scattered")
        self.assert_same_choices(self.caps(device, "--measure")[0], device)

    def test_it_tells_whether_a_vector_is_narrowed(self):
        for operand in "kept", "narrowed":
            measured, _ = self.caps(self.device("tier1-minimum", vector_operand=operand), "--measure")
            self.assertEqual(measured["choices"]["vector_operand"], operand)

    def test_it_says_when_nothing_fits(self):
        fault = ("--fault", "accumulator-narrowed-to-f16")
        measured, findings = self.caps("cpu:lavapipe", "--measure", *fault, code=1)
        self.assertRegex(findings, r"Wave F16 x F16 -> F32, waves of 8: NOTHING FITS")
        sources = {each["result"][0]: each["source"] for each in measured["choices"]["matrix_units"]}
        self.assertEqual(sources, {"f16": "measured", "f32": "assumed"})

    def test_the_lavapipe_profile_is_what_lavapipe_does(self):
        self.assert_same_choices(self.caps("vulkan", "--measure", env=drivers()[0])[0], "cpu:lavapipe")

    def test_a_count_needs_a_measurement(self):
        self.assertIn("--measure", self.tilecheck("caps", "--results", 5, code=2).stderr)


class Profiles(ArithmeticTest):
    def test_a_bad_unit_is_refused_with_its_place(self):
        adder = {"model": "aligned", "block": 4}
        for bad, message in (
            (unit(adder={"block": 4}), "'model' is missing"),
            (unit(adder={**adder, "block": 0}), "adder.block"),
            (unit(adder={**adder, "order": [0, 1, 1, 2]}), "each number from 0 once"),
            (unit(adder={**adder, "least_exponent": 7}), "least_exponent"),
            (unit(adder={"model": "rdna4", "block": 3}), "must be even"),
            (unit(adder={"model": "rounded", "block": 4, "alignment_bits": 9}), "alignment_bits"),
            (unit(a="i8", adder=adder), "takes floats"),
            (unit(products=[]), "empty"),
        ):
            with self.subTest(message):
                done = self.tilecheck("caps", "--device", self.device("lavapipe", matrix_units=[bad]), code=2)
                self.assertIn("choices.matrix_units[0]", done.stderr)
                self.assertIn(message, done.stderr)

    def test_a_float_vector_that_is_kept_for_a_native_integer_matrix_fails(self):
        kept = [unit("vector", "i8", "f32", "i32", vector_operand="kept")]
        self.run_cases("matvec.*f32_i8_i32*", "--device", self.device("tier1-minimum", matrix_units=kept), code=1)


class Runs(ArithmeticTest):
    def test_the_rdna3_adder_passes_in_every_scope_and_is_named(self):
        units = built_in("amd-rdna3")["choices"]["matrix_units"]
        everywhere = [{**each, "products": ["wave", "group", "vector"]} for each in units]
        device = self.device("reference", matrix_units=everywhere)
        output = self.tilecheck("run", *PRODUCTS, "--device", device, "--wave", 32).stdout
        self.assertRegex(output, r"Legal, but inexact.*\n  \d+ cases: the device adds as cpu:amd-rdna3 does.*\n\d")

    def test_an_exact_adder_draws_no_remark(self):
        self.assertNotIn("inexact", self.tilecheck("run", "multiply.wave.*", "--device", "cpu:nvidia-h100").stdout)

    def test_a_fault_is_named_beside_an_inexact_adder(self):
        fault = "multiply-keeps-last-result"
        args = ("multiply.wave.*", "application.*", "control_flow.*", "--device", "cpu:amd-rdna3", "--fault", fault)
        failures = [result for result in self.run_cases(*args, code=1).values() if result["status"] == "fail"]
        self.assertTrue(failures)
        for result in failures:
            self.assertIn(fault, result.get("matches", []), result["name"])


class Compare(CompareTest):
    def test_rdna3_differs_on_whole_numbers_by_rounding_only(self):
        done = self.tilecheck("exec", GEMM.with_suffix(".yaml"), GEMM, "--compare", "cpu:amd-rdna3")
        self.assertIn("near u0", done.stdout)

    def test_one_bit_is_a_finding_only_on_the_device_that_was_measured(self):
        profile = built_in("nvidia-ampere")
        profile["choices"] = built_in("nvidia-h100")["choices"]
        for measured_on, code in ([profile["description"]], 1), (["another GPU"], 0):
            profile["sources"] = {"measured_on": measured_on}
            (self.folder / "mine.json").write_text(json.dumps(profile))
            done = self.exec(product(), GEMM, "--device", "cpu:mine.json", "--compare", "cpu:nvidia-ampere", code=code)
            self.assertEqual("was measured on this device" in done.stdout, code == 1, done.stdout)
