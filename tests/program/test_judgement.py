"""Both sides of each latitude in docs/judgement.md: the legal device passes, the next one fails."""

import json

from harness import ROOT, ProgramTest, with_status


class Latitude(ProgramTest):
    def device(self, base, choices, **capabilities):
        profile = json.loads((ROOT / "profiles" / f"{base}.json").read_text("utf-8"))
        profile["choices"] = choices
        profile["capabilities"].update(capabilities)
        (self.folder / "profile.json").write_text(json.dumps(profile))
        return "--device", "cpu:profile.json", "--wave", profile["capabilities"]["min_wave_size"]

    def statuses(self, *args):
        results = self.run_cases(*args, code=None)
        self.assertTrue(results)
        self.assertNotIn("case", {result.get("stage") for result in results.values()})
        return {result["status"] for result in results.values()}

    def test_a_narrower_sum_needs_emulated_outputs(self):
        cases = ("multiply.wave.f16_f16_f32.16x16x16.*", "rounding.multiply.wave.f16_f16_f32.16x*")
        self.assertEqual(self.statuses(*cases, "--device", "cpu:emulating"), {"pass"})
        unflagged = self.device("truncating", {"sum_width": "f16"})
        self.assertEqual(self.statuses(*cases, *unflagged), {"fail"})

    def test_without_tiers_a_sum_may_be_narrow_but_not_wrong(self):
        cases = "rounding.multiply.wave.f16_f16_f32.*"
        vulkan = self.device("lavapipe", {"sum_width": "f16"})
        self.assertEqual(self.statuses(cases, *vulkan), {"pass"})
        for fault in "tile-spread-for-wave-32", "layouts-swapped", "stride-in-elements":
            self.assertEqual(self.statuses(cases, *vulkan, "--fault", fault), {"fail"}, fault)

    def test_long_sums_in_short_types_can_fail(self):
        for types, shape in (
            ("bf16_bf16_bf16", "32x128x32"),
            ("bf16_bf16_bf16", "16x1024x16"),
            ("f16_f16_f16", "16x1024x16"),
        ):
            case = f"rounding.multiply.group.{types}.{shape}.add.row_row_row"
            fault = ("--fault", "multiply-one-native-tile")
            (result,) = self.run_cases(case, "--level", "full", "--wave", 32, *fault, code=1).values()
            for data in "centred", "positive":
                self.assertIn(f"({data})", json.dumps(result), case)

    def test_a_vector_may_overwrite_its_padding_and_no_more(self):
        cases = ("atomic.vector.f16.*", "bounds.vector_accumulate.f16.*", "advertised.accumulate.thread.f16.*")
        self.assertEqual(self.statuses(*cases, "--device", "cpu:emulating"), {"pass"})
        self.assertIn("fail", self.statuses(*cases, "--fault", "vector-accumulate-pads-to-32", "--wave", 32))

    def test_addresses_may_wrap_at_4_gib(self):
        self.assertEqual(
            self.statuses("bounds.*.below_4_gib", *self.device("reference", {"address_width": "32_bits"})),
            {"pass"},
        )

    def test_half_of_a_64_bit_element_is_outside_too(self):
        cases = ("bounds.load.*.row_major.inside_element", "bounds.store.*.row_major.inside_element")
        fault = ("--fault", "bounds-split-64-bit-element", "--wave", 32)
        self.assertEqual(self.statuses(*cases, *fault), {"fail"})

    def test_tier_1_owes_convert_from_native_types_to_its_vector_types_and_fp8(self):
        results = self.run_cases("convert.*.x32", "--device", "cpu:tier1-minimum")
        native = ["i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"]
        owed = {
            f"convert.{source}.{target}.x32"
            for source in native
            for target in ("i8", "u8", "f16", "f32", "e4m3fn", "e5m2")
            if source != target
        }
        self.assertEqual(with_status(results, "pass"), owed)
        self.assertIn("F8_E4M3FN bias", results["convert.e4m3fn.f16.x32"]["reason"])
        self.assertIn("I64 vector", results["convert.f32.i64.x32"]["reason"])
