"""The Vulkan device: on lavapipe, and on a driver that advertises more and runs nothing."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import ROOT, TILECHECK, ProgramTest, with_status

# What CI runs on lavapipe. docs/vulkan.md states the same.
SUBSET = ["seed.*", "caps.*", "ladder.*", "advertised.*"]
# These reach the extensions that lavapipe lacks.
VENDOR_SUBSET = ["seed.*", "advertised.*"]

IDLE_DRIVER = TILECHECK.parent / "tests" / "vulkan" / "idle_driver.json"
RUN_GLSL = IDLE_DRIVER.with_name("run_glsl")


def find_lavapipe():
    places = [*os.environ.get("VK_ADD_DRIVER_FILES", "").split(":"), "/usr/share/vulkan/icd.d"]
    for place in map(Path, filter(None, places)):
        for manifest in sorted(place.glob("lvp_icd*.json")) if place.is_dir() else [place]:
            env = {**os.environ, "VK_DRIVER_FILES": str(manifest)}
            listed = subprocess.run([TILECHECK, "devices"], env=env, capture_output=True, text=True)
            if "\nvulkan " in listed.stdout and "llvmpipe" in listed.stdout:
                return manifest
    return None


def setUpModule():
    global LAVAPIPE, IDLE
    manifest = find_lavapipe()
    if manifest is None:
        reason = "the build has no Vulkan device, or no lavapipe with cooperative matrices is found"
        raise AssertionError(reason) if "CI" in os.environ else unittest.SkipTest(reason)
    LAVAPIPE = {"VK_DRIVER_FILES": str(manifest)}
    library = json.loads(manifest.read_text("utf-8"))["ICD"]["library_path"]
    IDLE = {"VK_DRIVER_FILES": str(IDLE_DRIVER), "IDLE_DRIVER_BASE": library}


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

    def test_assumed_capabilities_never_lead_to_invalid_use(self):
        results = self.run_cases(
            "seed.matvec", "--device", "vulkan", "--assume-caps", "reference", "--wave", 8,
            code=3, env=LAVAPIPE)
        self.assertIn("the driver lists no product", results["seed.matvec.f16.baseline"]["reason"])
        results = self.run_cases(
            "seed.contention.vector.i32", "--device", "vulkan", "--assume-caps", "reference",
            "--validate", env=LAVAPIPE)
        self.assertEqual({tuple(result["wave_sizes"]) for result in results.values()}, {(8,)})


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

    def test_the_reproducers_are_valid_vulkan(self):
        reproducers = sorted((ROOT / "baselines" / "vulkan").glob("*.comp"))
        self.assertTrue(reproducers)
        for file in reproducers:
            with self.subTest(file.name):
                args = re.search(r"^// run: (.*)", file.read_text("utf-8"), re.M)[1].split()
                done = subprocess.run(
                    [RUN_GLSL, file, *args], env={**os.environ, **IDLE}, capture_output=True, text=True)
                self.assertEqual((done.returncode, done.stderr), (0, ""))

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
