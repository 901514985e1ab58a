"""The cases that come from DXC's own tests, and the defects that those tests met."""

import shlex

from harness import ProgramTest, with_status

NATIVE_F32 = "seed.matvec.f32_to_i8.native"


def contended(results):
    return {name for name in results if not name.endswith(".single")}


class Seeds(ProgramTest):
    def test_all_pass_on_the_cpu_at_every_wave_size(self):
        results = self.run_cases("seed.*")
        self.assertEqual(with_status(results, "pass"), set(results))
        self.assertEqual(results[NATIVE_F32]["wave_sizes"], [4, 8, 16, 32, 64, 128])

    def test_warp_preview_skips_integer_atomics_and_column_major(self):
        results = self.run_cases("seed.*", "--device", "cpu:warp-preview")
        integer = {name for name in results if ".contention." in name and ".i32." in name}
        destinations = {name.split(".")[2] for name in integer}
        self.assertEqual(destinations, {"buffer", "group_shared", "vector"})
        self.assertEqual(with_status(results, "skip"), integer | {"seed.matvec.f16.column_major"})
        self.assertIn("without TRANSPOSE", results["seed.matvec.f16.column_major"]["reason"])

    def test_a_skip_prints_the_query_and_its_answer(self):
        name = "seed.contention.group_shared.i32.4x8.equal"
        done = self.tilecheck("run", name, "--device", "cpu:warp-preview", code=3)
        self.assertIn(
            f"{name}: accumulate-store of I32 to group-shared memory at Wave scope: not supported",
            done.stdout,
        )


class Faults(ProgramTest):
    def test_floats_read_as_packed_bytes_fail_the_native_case_alone(self):
        results = self.run_cases("seed.*", "--fault", "vector-read-as-packed", code=1)
        self.assertEqual(with_status(results, "fail"), {NATIVE_F32})

    def test_a_failure_prints_values_bits_count_rule_and_command(self):
        text = self.tilecheck("run", NATIVE_F32, "--fault", "vector-read-as-packed", code=1).stdout
        pairs = [(3336, -372), (-3336, 372), (-2, -130), (-254, 262)]
        for i, (expected, actual) in enumerate(pairs):
            self.assertRegex(
                text,
                rf"\[{i}\] +expected {expected} \(0x{expected % 2**32:08x}\)"
                rf" +actual {actual} \(0x{actual % 2**32:08x}\)",
            )
        self.assertIn("4 of 4 differ", text)
        self.assertIn("Rule: An F32 vector that meets an I8 matrix is first rounded", text)
        self.assertIn("largest error 3.71e+03, RMS error 2.64e+03; NaNs: 0 expected, 0 found", text)
        self.assertIn(
            "  Inputs of [0]:\n"
            "    matrix row 0 (I8, from byte 128): 1, -2, 3, -4, 5, -6, 7, -8\n"
            "    input (F32, from byte 128): 1.5, -1.5, 2.5, -2.5, 127.6, -128.6, 200, -200\n",
            text,
        )
        command = text.split("Run it again: ")[1].splitlines()[0]
        self.assertIn("actual -372", self.tilecheck(*shlex.split(command)[1:], code=1).stdout)

    def test_a_lost_update_fails_every_contended_case_for_any_seed(self):
        for seed in (0, 1, 2, 77, 2**64 - 1):
            results = self.run_cases(
                "seed.contention.*", "--fault", "accumulate-not-atomic", "--seed", seed, code=1
            )
            self.assertEqual(with_status(results, "fail"), contended(results), seed)

    def test_atomicity_within_a_group_fails_just_the_cases_with_several_groups(self):
        results = self.run_cases(
            "seed.contention.*", "--fault", "accumulate-atomic-within-group-only", code=1
        )
        several = {name for name in contended(results) if ".group_shared." not in name}
        self.assertEqual(with_status(results, "fail"), several)
