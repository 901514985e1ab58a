"""What a device's answers lead to: exactly the right skips, and `caps.` cases that fail."""

import json
import re

from harness import ROOT, ProgramTest, with_status

PRODUCTS = "multiply.*.f16_f16_f32.{}.*.row_row_row"
SHAPES = ("16x16x16", "32x32x32")
ANY_SHAPE = {"m": "16..128 by 16", "k": "16..128 by 16", "n": "16..128 by 16"}
F16_TO_F32 = {"a": "f16", "b": "f16", "accumulator": "f32"}


class ProfileTest(ProgramTest):
    def device(self, base, **changes):
        profile = json.loads((ROOT / "profiles" / f"{base}.json").read_text("utf-8"))
        profile["capabilities"].update(changes)
        (self.folder / "profile.json").write_text(json.dumps(profile))
        return "--device", "cpu:profile.json"


class Skips(ProfileTest):
    """On a device with waves of 32 and 64."""

    def products(self, construction=({},), wave=None, group=None):
        matrices = {"types": ["f16", "f32"], "rows": "16..128 by 16", "columns": "16..128 by 16"}
        group = {"group_sizes": {"min": 32, "max": 1024}, **(group or {})}
        self.restricted = self.device(
            "wave64",
            construction=[{**matrices, **entry} for entry in construction],
            wave_multiply=[{**F16_TO_F32, **ANY_SHAPE, **(wave or {})}],
            thread_group_multiply=[{**F16_TO_F32, **ANY_SHAPE, **group}],
        )
        patterns = [PRODUCTS.format(shape) + "*" for shape in SHAPES]
        return self.run_cases(*patterns, *self.restricted, code=None)

    def expect(self, results, runs, reason):
        """`runs` says from a case's name whether it must pass. The rest must skip."""
        passing = set(filter(runs, results))
        self.assertEqual(with_status(results, "pass"), passing)
        self.assertEqual(with_status(results, "skip"), set(results) - passing)
        self.assertLess(len(passing), len(results))
        for name in set(results) - passing:
            self.assertRegex(results[name]["reason"], reason, name)
        return passing

    def test_one_shape_says_nothing_of_its_multiples(self):
        exact = {"m": 16, "k": 16, "n": 16}
        for restriction, reason in [
            ({"construction": [{"rows": 16, "columns": 16}]}, "construction of Matrix<F.., 32, 32"),
            ({"wave": exact, "group": exact}, r"multiply F16 x F16 -> F32, 32x32x32"),
        ]:
            results = self.products(**restriction)
            # Some cases have a group size that no wave size divides.
            results = {name: result for name, result in results.items() if ".t" not in name}
            passing = self.expect(results, lambda name: ".16x16x16." in name, reason + ".*: not supp")
            self.assertTrue(passing)

    def test_use_a_but_not_b(self):
        results = self.products([{"uses": ["a", "accumulator"]}])
        results = {name: result for name, result in results.items() if ".t" not in name}
        self.expect(results, lambda name: False, r"construction of Matrix<F16, \d+, \d+, B, .*: not")

        loads = self.run_cases("load_store.*.f16.*.16x16.*.padded", *self.restricted)
        uses = {name: re.search(r"\.(a|b|accumulator)\.", name)[1] for name in loads}
        self.assertEqual(set(uses.values()), {"a", "b", "accumulator"})
        self.expect(loads, lambda name: uses[name] != "b", "construction of .*, B, ")

    def test_wave_but_not_thread_group(self):
        """Asking about a ThreadGroup matrix at Wave scope would let its cases run."""
        results = self.products([{"scopes": "wave"}])
        self.assertTrue(self.expect(results, lambda name: ".wave." in name, "ThreadGroup"))

    def test_thread_group_but_not_wave(self):
        """The same mistake would here skip what the device supports."""
        results = self.products([{"scopes": "group"}])
        results = {name: result for name, result in results.items() if ".t" not in name}
        self.assertTrue(self.expect(results, lambda name: ".group." in name, ", Wave> at wave size"))

    def test_one_group_size_only(self):
        def runs(name):
            return ".group." in name and not re.search(r"\.t(?!256$)\d+$", name)

        for restriction, reason in [
            ({"group": {"group_sizes": {"min": 256, "max": 256}}}, "leaves out this group size"),
            (
                {"construction": [{"group_sizes": 256}], "group": {"group_sizes": {"min": 1, "max": 1024}}},
                r"construction of .* group size \d+: not supported",
            ),
        ]:
            results = self.products(**restriction)
            results = {name: result for name, result in results.items() if ".group." in name}
            passing = self.expect(results, runs, reason)
            self.assertTrue(any(name.endswith(".t256") for name in passing))

    def test_each_wave_size_is_asked_about(self):
        """Asking about "any" wave size would let the cases run at 32 too."""
        for restriction in [
            {"construction": [{"wave_sizes": 64}]},
            {"wave": {"wave_sizes": 64}, "group": {"wave_sizes": 64}},
        ]:
            results = self.products(**restriction)
            passing = with_status(results, "pass")
            self.assertEqual({name.split(".")[1] for name in passing}, {"wave", "group"})
            self.assertEqual({tuple(results[name]["wave_sizes"]) for name in passing}, {(64,)})

    def test_the_log_has_each_role_with_what_runs(self):
        case = "multiply.group.f16_f16_f32.16x32x16.add.row_row_row"
        log = self.tilecheck("run", case, "--device", "cpu:wave64", "--verbose").stderr
        asked = set(re.findall(r"^caps: (?!enumerated)(.* at wave size .*?): SUPPORTED", log, re.MULTILINE))
        questions = [
            "ThreadGroup multiply F16 x F16 -> F32, 16x32x16 (MxKxN)",
            "construction of Matrix<F16, 16, 32, A, ThreadGroup>",
            "construction of Matrix<F16, 32, 16, B, ThreadGroup>",
            "construction of Matrix<F32, 16, 16, Accumulator, ThreadGroup>",
        ]
        self.assertEqual(
            asked,
            {f"{q} at wave size {wave}, group size {2 * wave}" for q in questions for wave in (32, 64)},
        )


class Family(ProfileTest):
    MINIMUM = json.loads((ROOT / "profiles" / "tier1-minimum.json").read_text("utf-8"))["capabilities"]

    def failures(self, **changes):
        results = self.run_cases("caps.*", *self.device("tier1-minimum", **changes), code=1)
        return {name[len("caps.") :]: results[name]["reason"] for name in with_status(results, "fail")}

    def changed(self, key, index, **values):
        entries = [dict(entry) for entry in self.MINIMUM[key]]
        entries[index].update(values)
        return {key: entries}

    def test_the_log_has_every_kind_of_query(self):
        log = self.tilecheck("run", "caps.*.well_formed", "--device", "cpu:tier1-minimum", "--verbose").stderr
        for line in [
            "limits: tier 1.0, wave sizes 16 to 16",
            "enumerated: Wave multiply I8 x I8 -> I32, 16x32x16 (MxKxN) at wave size 16: SUPPORTED",
            "construction of Matrix<F16, 16, 16, B, Wave> at wave size 16, group size 16: SUPPORTED",
            "Wave multiply F16 x F16 -> F32, 16x16x16 (MxKxN) at wave size 16: not supported",
            "at wave size 16, group size 64: SUPPORTED (group sizes: min 64, max 64, preferred 0)",
            "F8_E5M2 matrix, no bias -> F16: SUPPORTED | EMULATED_INPUTS | EMULATED_OUTPUTS",
            "outer product F16 -> F16: not supported",
            "accumulate-store of I32 to group-shared memory at Wave scope: not supported",
        ]:
            self.assertTrue(line in log, line)

    def test_a_missing_mandatory_vector_row(self):
        failed = self.failures(**self.changed("vector_matrix", 0, vector="i8"))
        self.assertEqual(set(failed), {"tier1.vector.f32.i8.bias", "tier1.vector.f32.i8.no_bias"})
        self.assertIn("not supported, but Tier 1 mandates it", failed["tier1.vector.f32.i8.bias"])
        results = self.run_cases("seed.matvec.f32_to_i8.native", "--device", "cpu:profile.json", code=1)
        self.assertEqual(len(with_status(results, "fail")), 1)

    def test_an_emulated_native_row(self):
        for flag, row, names in [
            ("emulated_outputs", 1, ["u8.u8"]),
            ("emulated_inputs", 0, ["i8.i8", "f32.i8"]),
            ("emulated_inputs", 2, ["f16.f16"]),
        ]:
            failed = self.failures(**self.changed("vector_matrix", row, flags=flag))
            rows = {f"tier1.vector.{name}.{bias}" for name in names for bias in ("bias", "no_bias")}
            self.assertEqual({name for name in failed if name.startswith("tier1.")}, rows)
            # The flag is malformed where the vector has the matrix's type.
            self.assertEqual("vector_matrix.well_formed" in failed, flag == "emulated_inputs")

    def test_the_f16_row_may_have_emulated_outputs(self):
        row = self.changed("vector_matrix", 2, flags="emulated_outputs")
        results = self.run_cases("caps.tier1.vector.f16.f16", *self.device("tier1-minimum", **row))
        self.assertEqual(len(with_status(results, "pass")), 2)

    def test_no_shape_that_is_small_enough(self):
        everything = {"construction": [{"types": "all", "rows": "1..128", "columns": "1..128"}]}
        failed = self.failures(
            **everything,
            **self.changed("wave_multiply", 1, k=128, m=128, n=128),
            **self.changed("thread_group_multiply", 1, k=64),
        )
        self.assertEqual(set(failed), {"tier1.matrix.u8", "tier1.small_shapes"})
        failed = self.failures(**everything, **self.changed("wave_multiply", 2, k=32))
        self.assertIn("a shape for F16 with no dimension above 16", failed.pop("tier1.small_shapes"))
        self.assertEqual(failed, {})

        odd = self.changed("wave_multiply", 1, k=24, m=12)
        device = self.device("tier1-minimum", **everything, **odd, thread_group_multiply=[])
        self.run_cases("caps.tier1", *device)

    def test_a_product_whose_operand_cannot_be_constructed(self):
        failed = self.failures(**self.changed("construction", 1, scopes="wave"))
        self.assertEqual(set(failed), {"thread_group_multiply.constructible"})
        self.assertIn("Matrix<I8, 32, 16, B, ThreadGroup>", failed["thread_group_multiply.constructible"])

    def test_an_outer_product_that_cannot_be_accumulated(self):
        failed = self.failures(outer_product=[{"input": "f16", "result": "f32"}])
        self.assertEqual(set(failed), {"outer_product.accumulates"})

    def test_malformed_flags(self):
        failed = self.failures(**self.changed("wave_multiply", 2, flags=9))
        self.assertEqual(set(failed), {"wave_multiply.well_formed", "enumeration.well_formed"})

    def test_no_tier_beside_answers_that_say_yes(self):
        self.assertEqual(set(self.failures(tier="none")), {"tier.agrees"})

    def test_a_device_without_linear_algebra_passes_nothing(self):
        nothing = {key: [] for key, value in self.MINIMUM.items() if isinstance(value, list)}
        for tier, reason in ("none", "linear algebra tier: not supported"), (None, "every query: not supported"):
            device = self.device("tier1-minimum", tier=tier, **nothing)
            results = self.run_cases("caps.*", "ladder.*_scalars", "convert.f32.f16", *device, code=3)
            self.assertEqual({result["reason"] for result in results.values()}, {reason})

    def test_a_run_in_which_no_linalg_operation_ran_is_no_success(self):
        device = ("--device", "cpu:tier1-minimum")
        plain = ("caps.tier", "ladder.*_scalars")
        self.tilecheck("run", *plain, *device, "--out", "plain")
        self.tilecheck("report", "plain")
        done = self.tilecheck("run", *plain, "outer_product", *device, "--out", "none", code=3)
        self.assertRegex(done.stdout, r"\n[1-9]\d* passed, 0 failed")
        self.assertIn("every case with a LinAlg operation was skipped", done.stderr)
        self.tilecheck("report", "none", "--junit", "xml", "--html", "page", code=3)
        self.assertRegex((self.folder / "xml").read_text("utf-8"), r'<error message="[^"]*nothing was tested')
        self.assertIn("nothing was tested", (self.folder / "page").read_text("utf-8"))
        self.tilecheck("report", "plain", "none", code=3)

    def test_nothing_is_mandatory_without_tiers(self):
        results = self.run_cases("caps.*", *self.device("tier1-minimum", tier=None, vector_matrix=[]))
        self.assertEqual({r["status"] for name, r in results.items() if ".tier1." in name}, {"skip"})
