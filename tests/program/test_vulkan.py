"""The Vulkan device: on lavapipe, and on a driver that advertises more and runs nothing."""

import json
from pathlib import Path

from harness import ProgramTest, with_status
from runs import RunTest
from vulkan_drivers import drivers, plain_driver

# What CI runs on lavapipe. docs/vulkan.md states the same.
SUBSET = ["seed.*", "caps.*", "ladder.*", "advertised.*", "stage.*"]
# These reach the extensions that lavapipe lacks.
VENDOR_SUBSET = ["seed.*", "advertised.*", "stage.*"]


def setUpModule():
    global LAVAPIPE, IDLE
    LAVAPIPE, IDLE = drivers()


class Lavapipe(ProgramTest):
    def test_the_subset_passes_and_the_validation_layer_is_silent(self):
        results = self.run_cases(
            *SUBSET, "--device", "vulkan", "--validate", "--timeout", 600, env=LAVAPIPE)
        passed = with_status(results, "pass")
        for pattern in SUBSET:
            self.assertTrue(any(Path(name).match(pattern) for name in passed), pattern)
        contention = results["seed.contention.buffer.f32.8x8.distinct"]
        self.assertEqual(contention["status"], "pass")
        self.assertEqual(contention["emulated"], ["matrix InterlockedAccumulate"])
        self.assertIn("not supported", results["seed.matvec.f32_to_i8.native"]["reason"])

    def test_the_built_in_profile_is_what_the_driver_answers(self):
        def capabilities(device):
            done = self.tilecheck("caps", "--device", device, "--json", env=LAVAPIPE)
            return json.loads(done.stdout)["capabilities"]

        driver = self.tilecheck("devices", env=LAVAPIPE).stdout.partition("\nvulkan:0")[2]
        if "Mesa 26.2" not in driver or "256 bits" not in driver:
            self.skipTest("the profile was captured from another lavapipe")
        self.assertEqual(capabilities("vulkan"), capabilities("cpu:lavapipe"))

    def test_show_adds_the_glsl(self):
        case = "seed.contention.buffer.f32.8x8.equal"
        shown = self.tilecheck("show", case, "--device", "vulkan", env=LAVAPIPE).stdout
        self.assertIn("atomicAdd(", shown)
        self.assertNotIn("GLSL", self.tilecheck("show", case).stdout)

    def test_a_failure_in_an_emulation_names_the_plain_operation(self):
        result = self.run_cases("convert.f64.f16.x32", "--device", "vulkan", code=None, env=LAVAPIPE)
        (result,) = result.values()
        if result["status"] == "pass":
            self.skipTest("this lavapipe converts rightly")
        self.assertIn("passes without the driver's conversion from F64 to F16", result["reason"])

    def test_assumed_capabilities_never_lead_to_invalid_use(self):
        results = self.run_cases(
            "seed.matvec", "--device", "vulkan", "--assume-caps", "reference", "--wave", 8,
            code=3, env=LAVAPIPE)
        self.assertIn("the driver lists no product", results["seed.matvec.f16.baseline"]["reason"])
        results = self.run_cases(
            "seed.contention.vector.i32", "--device", "vulkan", "--assume-caps", "reference",
            "--validate", env=LAVAPIPE)
        self.assertEqual({tuple(result["wave_sizes"]) for result in results.values()}, {(8,)})


class PlainDriver(ProgramTest):
    def test_elements_are_found_without_the_optional_extension(self):
        results = self.run_cases(
            "element.*", "--device", "vulkan", "--validate", "--timeout", 600, env=plain_driver())
        found = [name for name in with_status(results, "pass") if "GetCoordinate" in results[name]["emulated"]]
        self.assertGreater(len(found), 10)
        for env, uses_it in ((plain_driver(), False), (LAVAPIPE, True)):
            shown = self.tilecheck("show", found[0], "--device", "vulkan", env=env).stdout
            self.assertEqual("GL_NV_cooperative_matrix2" in shown, uses_it)

    def test_a_failure_that_does_not_come_again_blames_no_part_of_the_driver(self):
        case = "seed.contention.buffer.f32.8x8.distinct"
        env = {**plain_driver(), "PLAIN_DRIVER_STUMBLES": "1"}
        result = self.run_cases(case, "--device", "vulkan", code=1, env=env)[case]
        self.assertEqual(result["stage"], "result")
        self.assertRegex(result["reason"], "; the case passes when it is run again, unchanged$")


class IdleDriver(ProgramTest):
    def test_vendor_extensions_are_used_validly_and_doing_nothing_fails(self):
        results = self.run_cases(*VENDOR_SUBSET, "--device", "vulkan", "--validate", code=1, env=IDLE)
        self.assertEqual(with_status(results, "pass"), set())
        ran = [result for result in results.values() if result["status"] != "skip"]
        self.assertEqual([result["reason"] for result in ran if result.get("stage") != "result"], [])
        shaders = "".join(result["evidence"]["shader"] for result in ran)
        for feature in ("coopVecMatMulAddNV", "coopVecOuterProductAccumulateNV", "bfloat16_t",
                        "coopVecReduceSumAccumulateNV", "gl_ScopeWorkgroup, 32", "f16vec2("):
            self.assertIn(feature, shaders)

    def test_each_case_that_draws_a_validation_message_fails_with_it(self):
        results = self.run_cases(
            "seed.matvec", "seed.contention.vector.f16", "--device", "vulkan", "--validate",
            "--jobs", 1, code=1, env={**IDLE, "IDLE_DRIVER_FAULT": "wrong-stage"})
        failed = with_status(results, "fail")
        self.assertGreater(len(failed), 10)  # The layer's own limit.
        for name in failed:
            self.assertEqual(results[name]["stage"], "validation", name)
            self.assertIn("cooperativeVectorSupportedStages", results[name]["reason"])

    def test_every_subgroup_size_is_used(self):
        case = "seed.contention.buffer.f32.16x16.distinct"
        env = {**IDLE, "IDLE_DRIVER_FAULT": "two-sizes"}
        result = self.run_cases(case, "--device", "vulkan", "--validate", code=1, env=env)[case]
        self.assertEqual((result["wave_sizes"], result["stage"]), ([32, 64], "result"))

    def test_a_lost_device_costs_one_case(self):
        results = self.run_cases(
            "seed.contention.vector.f16", "--device", "vulkan", code=1,
            env={**IDLE, "IDLE_DRIVER_FAULT": "lost"})
        self.assertEqual(len(with_status(results, "crash")), 3)
        for result in results.values():
            self.assertIn("VK_ERROR_DEVICE_LOST", result["reason"])

    def test_a_hang_or_a_crash_says_what_the_driver_was_doing(self):
        case = "seed.matvec.f16.baseline"
        for fault, status, stage, clause in [
            ("slow-compiler", "timeout", "pipeline", "5 s while the driver compiled the shader"),
            ("dispatch-aborts", "crash", "dispatch", "(SIGABRT) while the driver ran the shader"),
        ]:
            result = self.run_cases(
                case, "--device", "vulkan", "--timeout", 5, code=1,
                env={**IDLE, "IDLE_DRIVER_FAULT": fault})[case]
            self.assertEqual((result["status"], result["stage"]), (status, stage))
            self.assertIn(clause, result["reason"])


class Draws(RunTest):
    SUMS = "stage.pixel.accumulate.vector.f32.one_pixel", "stage.vertex.accumulate.vector.f32.one_vertex"

    def test_they_have_ended_before_a_compute_shader_can_hang(self):
        # A stand-in for DXC logs when each compute shader (c) or draw (d) starts (+) and ends (-), and fails it.
        kind = 'case "$*" in *cs_6_10*) kind=c;; *) kind=d;; esac'
        script = f"{kind}; printf %s +$kind >> log; sleep 0.2; printf %s -$kind >> log; exit 1"
        kernels = [f"random.s0.{kind}{number}" for kind in "kp" for number in range(3)]
        args = "--device", "vulkan", "--jobs", 3, *self.scripted_compiler(on_shader=script)
        self.tilecheck("run", *kernels, *self.SUMS, *args, code=1, env=IDLE)
        self.assertRegex(self.read("log"), r"^([+-]d){10,}([+-]c){6,}$")

    def test_a_device_that_cannot_draw_at_all_is_told_from_a_wrong_case(self):
        stumbling = {**plain_driver(), "PLAIN_DRIVER_STUMBLES": "1"}
        for case in self.SUMS:
            with self.subTest(case):
                results = self.run_cases(case, "--device", "vulkan", "--validate", code=1, env=IDLE)
                self.assertIn(f"also fails a {case.split('.')[1]} shader with no LinAlg", results[case]["reason"])
                results = self.run_cases(case, "--device", "vulkan", "--validate", code=1, env=stumbling)
                self.assertEqual(results[case]["stage"], "result")
                self.assertNotIn("no LinAlg", results[case]["reason"])

    def test_such_a_failure_is_not_shrunk(self):
        done = self.tilecheck("export", "random.s0.p1", "bug", "--device", "vulkan", env=IDLE)
        self.assertIn("not shrunk: the device also fails a pixel shader with no LinAlg", done.stderr)


class CompileOnly(ProgramTest):
    def compiled(self, *patterns, fault="", code=0):
        env = {**IDLE, "IDLE_DRIVER_FAULT": fault}
        return self.run_cases(
            *patterns, "--device", "vulkan", "--compile-only", "--timeout", 5, code=code, env=env)

    def test_nothing_runs_and_nothing_passes(self):
        results = self.compiled("seed.matvec.f16", "caps", fault="dispatch-aborts")
        self.assertEqual(with_status(results, "skip"), set(results))
        self.assertEqual(results["seed.matvec.f16.baseline"]["stage"], "compiled")

    def test_a_compiler_that_hangs_fails_the_run(self):
        (result,) = self.compiled("seed.matvec.f16.baseline", fault="slow-compiler", code=1).values()
        self.assertEqual((result["status"], result["stage"]), ("timeout", "pipeline"))

    def test_compiling_nothing_is_no_success(self):
        self.compiled("seed.contention.buffer.f32.8x8", code=3)

    def test_the_cpu_device_has_no_compiler(self):
        for command in (["run", "--out", "out"], ["fuzz", "--out", "out"], ["export", "random.s0.k0", "out"]):
            self.assertIn("needs a driver", self.tilecheck(*command, "--compile-only", code=2).stderr)
            self.assertFalse((self.folder / "out").exists())

    def test_an_export_runs_nothing_either(self):
        self.tilecheck(
            "export", "seed.matvec.f16.baseline", "bug", "--device", "vulkan", "--compile-only",
            env={**IDLE, "IDLE_DRIVER_FAULT": "dispatch-aborts"})
        report = (self.folder / "bug" / "README.md").read_text("utf-8")
        self.assertIn("Stage: compiled", report)
        self.assertRegex(report, r"tilecheck run .* --compile-only")


class Missing(ProgramTest):
    def refused(self, *args, env, code=3):
        done = self.tilecheck("run", "seed.*", *args, code=code, env=env)
        self.assertEqual(done.stdout, "")
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        return done.stderr

    def spoil(self, library):
        (self.folder / library).write_bytes(b"")
        return {**LAVAPIPE, "LD_LIBRARY_PATH": str(self.folder)}

    def test_loader(self):
        env = self.spoil("libvulkan.so.1")
        self.assertIn("needs the Vulkan loader", self.refused("--device", "vulkan", env=env))
        self.assertNotIn("vulkan", self.tilecheck("devices", env=env).stdout)
        self.tilecheck("run", "seed.matvec.f16.baseline", env=env)

    def test_driver(self):
        env = {"VK_DRIVER_FILES": str(self.folder / "none.json")}
        self.assertIn("no Vulkan driver", self.refused("--device", "vulkan", env=env))

    def test_extension(self):
        env = {**IDLE, "IDLE_DRIVER_FAULT": "no-matrices"}
        self.assertIn("lacks VK_KHR_cooperative_matrix", self.refused("--device", "vulkan", env=env))
        self.assertIn("lacks VK_KHR_cooperative_matrix", self.tilecheck("devices", env=env).stdout)

    def test_validation_layer(self):
        env = {**LAVAPIPE, "VK_LAYER_PATH": str(self.folder)}
        message = self.refused("--device", "vulkan", "--validate", env=env)
        self.assertIn("VK_LAYER_KHRONOS_validation", message)

    def test_device(self):
        self.assertIn("has vulkan:0 (llvmpipe", self.refused("--device", "vulkan:1", env=LAVAPIPE))
        self.assertIn("vulkan:N", self.refused("--device", "vulkan:first", env=LAVAPIPE, code=2))
