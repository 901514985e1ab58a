"""Users' DXIL and GLSL on Vulkan, under the validation layer."""

import json

import test_dxc
import test_dxil
from harness import ROOT, ProgramTest
from test_dxil import POISON, SHADERS, buffer, flat, floats, product, transposed, words
from vulkan_drivers import drivers

ON_VULKAN = ("--device", "vulkan", "--validate")
REPRODUCERS = ROOT / "baselines" / "vulkan"


class OnLavapipe(test_dxil.ShaderTest):
    device = ON_VULKAN

    def setUp(self):
        super().setUp()
        self.env = drivers()[0]


class PlainDxil(OnLavapipe):
    """The CPU device's own tests. The others need waves of 4, or its exact sines and logarithms."""

    test_every_width = test_dxil.Arithmetic.test_every_width
    test_bits_and_packing = test_dxil.Arithmetic.test_bits_and_packing
    test_subnormals = test_dxil.Arithmetic.test_subnormals_are_kept_only_on_request
    test_minimum_precision = test_dxil.Arithmetic.test_minimum_precision
    test_long_vectors = test_dxil.Arithmetic.test_long_vectors
    test_reconvergence = test_dxil.Threads.test_reconvergence
    test_quads = test_dxil.Threads.test_quads
    test_atomics = test_dxil.Threads.test_atomics
    test_arrays = test_dxil.Memory.test_arrays
    test_every_kind_of_buffer = test_dxil.Memory.test_every_kind_of_buffer_by_name
    test_64_bit_typed_buffers = test_dxil.Memory.test_64_bit_typed_buffers
    test_typed_stores = test_dxil.Memory.test_a_typed_store_rounds_toward_zero_and_clamps
    test_root_signature_and_heap = test_dxil.Memory.test_root_signature_and_heap

    def test_the_saved_glsl_has_the_names_and_lines_of_the_source(self):
        shader = SHADERS / "control_flow.zi.dxil"
        self.tilecheck("inspect", shader, "--write-pipeline", "flow.yaml")
        command = ("exec", "flow.yaml", shader, *ON_VULKAN, "--save-glsl")
        self.tilecheck(*command, "flow.comp", env=self.env)
        glsl = (self.folder / "flow.comp").read_text("utf-8")
        self.assertRegex(glsl, r"// control_flow.hlsl:\d+\n *uint id_1 = ")
        self.assertIn("Out_1_as_u32", glsl)
        self.assertIn("the pipeline", self.tilecheck(*command, "flow.yaml", code=2, env=self.env).stderr)

    def test_wave_operations_are_those_of_the_cpu_device(self):
        shader = SHADERS / "waves.dxil"
        self.tilecheck("inspect", shader, "--write-pipeline", "waves.yaml")
        done = self.tilecheck(
            "exec", "waves.yaml", shader, *ON_VULKAN, "--wave", 8, "--compare", "cpu", env=self.env
        )
        self.assertIn("same Out", done.stdout)


class LinAlgDxil(OnLavapipe):
    DATA = tuple((7 * i) % 11 - 5 for i in range(512))

    def tiles(self, start, stride, layout, a):
        shared = [[(16 * row + column) % 5 for column in range(16)] for row in range(16)]
        terms = zip(flat(product(a, shared)), flat(product(a, transposed(a))))
        sums = [2 * (1 + first + second) for first, second in terms]
        added = [POISON + sums[16 * row + column] for column in range(16) for row in range(16)]
        self.check(
            "tiles",
            {"Constants": words([start, stride, layout, 2]), "In": buffer("Half", self.DATA)},
            {"Out": floats(sums + added + [POISON] * 256)},
            resources={"Out": {"Length": 2048}},
        )

    def lines(self, start, stride):
        return [self.DATA[(start + line * stride) // 2 :][:16] for line in range(16)]

    def test_a_layout_that_the_run_chooses(self):
        self.tiles(128, 48, 0, self.lines(128, 48))
        self.tiles(128, 48, 1, transposed(self.lines(128, 48)))
        self.assertNotIn("unaligned", self.output)

    def test_a_matrix_outside_its_view_is_zero(self):
        self.tiles(1024, 32, 0, [[0] * 16] * 16)
        self.tiles(0xFFFFFF80, 32, 0, [[0] * 16] * 16)

    def test_a_matrix_that_vulkan_cannot_load_goes_by_elements(self):
        self.tiles(4, 36, 0, self.lines(4, 36))
        self.assertIn("unaligned Load and Store", self.output)

    def test_what_the_driver_lacks_is_refused_by_name(self):
        for name, cause in [("mlp_f16", "vector-matrix multiply"), ("wave_gemm_f16", "wave sizes")]:
            stem = ROOT / "examples" / "legal" / name
            done = self.tilecheck("exec", f"{stem}.yaml", f"{stem}.dxil", *ON_VULKAN, code=3, env=self.env)
            self.assertIn(cause, done.stderr)


class OnTheIdleDriver(ProgramTest):
    """It computes nothing, so a valid shader gets as far as a wrong result."""

    def assert_valid(self, pipeline, shader):
        with self.subTest(shader.name):
            done = self.tilecheck("exec", pipeline, shader, *ON_VULKAN, "--json", code=1, env=drivers()[1])
            self.assertTrue(json.loads(done.stdout)["results"], done.stdout + done.stderr)

    def test_vendor_extensions_are_used_validly(self):
        for name in ("mlp_f16", "experts_divergent", "matvec_u8_bias", "contention_vector_f16", "threadgroup_gemm_i8"):
            stem = ROOT / "examples" / "legal" / name
            self.assert_valid(stem.with_suffix(".yaml"), stem.with_suffix(".dxil"))

    def test_the_reproducers_are_valid(self):
        # The first two need the subgroups of 8 that lavapipe has, and the third Intel's shapes.
        others = ("slow-copy", "subgroup-barrier", "uniform-addend")
        shaders = [file for file in REPRODUCERS.glob("*.comp") if file.stem not in others]
        self.assertTrue(shaders)
        for shader in *shaders, *REPRODUCERS.glob("*.frag"):
            self.assert_valid(shader.with_suffix(".yaml"), shader)


class ThroughDxc(test_dxc.FakeDxcTest):
    def test_the_driver_gets_what_dxc_made_with_its_bias_fused_again(self):
        self.env.update(drivers()[1])
        self.behave(test_dxc.dxil(test_dxc.BIAS))
        result = self.result(test_dxc.BIAS, *ON_VULKAN, code=1)
        self.assertEqual((result["stage"], len(self.compilations())), ("result", 1))
        self.assertIn("coopVecMatMulAddNV", result["evidence"]["shader"])
        self.assertNotIn("bias", result.get("emulated", []))


class GlslFiles(ProgramTest):
    COPY = (REPRODUCERS / "round-even.comp").read_text("utf-8").replace("roundEven", "")

    def run_glsl(self, text, code, device=ON_VULKAN):
        (self.folder / "a.comp").write_bytes(text.encode())
        pipeline = (REPRODUCERS / "round-even.yaml").read_text("utf-8")
        (self.folder / "a.yaml").write_text(pipeline.replace("2, -548, 8843820", "1.5, -547.5, 8843819.5"), "utf-8")
        return self.tilecheck("exec", "a.yaml", "a.comp", *device, code=code, env=drivers()[0]).stderr

    def test_a_file_runs_however_it_was_saved(self):
        self.run_glsl(self.COPY, 0)
        self.run_glsl("\ufeff" + self.COPY.replace("\n", "\r\n"), 0)

    def test_a_mistake_in_the_file_is_not_blamed_on_the_driver(self):
        for old, new, message in [
            ("#pragma tilecheck threads 3\n", "", "must give its group's size"),
            ("threads 3", "threads 4", "local_size_x = 4"),
            ("threads 3", "thread 3", "a.comp: line 5"),
            ("binding = 1", "binding = 2", "uses binding 2"),
            ("binding = 1", "set = 1, binding = 1", "descriptor set 0"),
            ("readonly buffer Input { double values[]; }", "uniform Input { double values[3]; }", "with `buffer`"),
            ("view u0", "view u1", "view u1, which is not bound"),
            ("void main", "void mane", "glslang did not compile"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.run_glsl(self.COPY.replace(old, new), 2))

    def test_what_the_device_lacks_is_refused(self):
        self.assertIn("only --device vulkan", self.run_glsl(self.COPY, 3, device=()))
        for name, cause in [("divergent-stride", "VK_NV_cooperative_vector"), ("slow-product", "ThreadGroup")]:
            stem = REPRODUCERS / name
            done = self.tilecheck("exec", f"{stem}.yaml", f"{stem}.comp", *ON_VULKAN, code=3, env=drivers()[0])
            self.assertIn(cause, done.stderr)

    def test_the_reproducer_of_the_baseline_runs(self):
        stem = REPRODUCERS / "f64-to-f16"
        done = self.tilecheck("exec", f"{stem}.yaml", f"{stem}.comp", *ON_VULKAN, code=None, env=drivers()[0])
        self.assertRegex(done.stdout, r"1 passed|Out\[1\]: expected 31744 \(0x7c00\), got 32256")
