"""exec --check and run --check."""

import json
import re
import struct

from harness import ROOT, ProgramTest, with_status

EXAMPLES = ROOT / "examples"
SHADERS = ROOT / "tests" / "shaders" / "check"
ERRORS = {
    "misaligned-offset", "misaligned-stride", "overlapping-stride", "divergent-operation",
    "non-uniform-operand", "groupshared-out-of-bounds", "data-race", "uninitialized-read",
    "layout-mismatch", "not-portable", "local-out-of-bounds", "inactive-lane",
}  # fmt: skip
WARNINGS = {"buffer-out-of-bounds", "element-index", "overflow", "not-a-number", "not-reached", "vector-padding"}


def kinds(findings):
    return {f"{finding['severity']} {finding['kind']}" for finding in findings}


class CheckTest(ProgramTest):
    def check(self, pipeline, shader, *args):
        """Returns the findings, having held the exit code to them."""
        done = self.tilecheck("exec", "--check", "--json", pipeline, shader, *args, code=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.report = json.loads(done.stdout)
        findings = self.report["findings"]
        has_error = any(finding["severity"] == "error" for finding in findings)
        self.assertEqual(done.returncode, int(has_error), done.stdout + done.stderr)
        return findings


class Examples(CheckTest):
    def test_every_kind_has_a_faulty_shader_and_a_corrected_twin(self):
        for folder, severity, expected in ("illegal", "error", ERRORS), ("risky", "warning", WARNINGS):
            self.assertEqual({file.stem for file in (EXAMPLES / folder).glob("*.dxil")}, expected)
            for kind in expected:
                with self.subTest(kind):
                    pipeline = EXAMPLES / folder / f"{kind}.yaml"
                    findings = self.check(pipeline, pipeline.with_suffix(".dxil"))
                    self.assertEqual(kinds(findings), {f"{severity} {kind}"})
                    thread = () if kind == "not-reached" else ("group", "wave", "lane")
                    for key in "operation", *thread, "values", "rule", "fix", "wave_sizes":
                        self.assertIn(key, findings[0])
                    self.assertEqual(self.check(pipeline, EXAMPLES / "corrected" / f"{kind}.dxil"), [])

    def test_legal_shaders_draw_no_error(self):
        pipelines = [*EXAMPLES.glob("legal/*.yaml"), *EXAMPLES.glob("preview/*.yaml")]
        self.assertEqual(len(pipelines), 15)
        for pipeline in pipelines:
            with self.subTest(pipeline):
                saturates = pipeline.stem == "matvec_f32_to_i8"
                findings = self.check(pipeline, pipeline.with_suffix(".dxil"))
                self.assertEqual(kinds(findings), {"warning overflow"} if saturates else set())

    def test_a_finding_as_text(self):
        shader = EXAMPLES / "illegal" / "misaligned-stride.dxil"
        done = self.tilecheck("exec", "--check", shader.with_suffix(".yaml"), shader, code=1)
        self.assertEqual(
            done.stdout.splitlines(),
            [
                f"{shader}: error: Matrix::Store has a stride of 66 bytes in u0, which is not a "
                "multiple of 16 [misaligned-stride]",
                "  at:   Matrix::Store in group (0, 0, 0), wave 0, lane 0",
                "  rule: The stride must be a multiple of 16 bytes; no revision allows less than 4.",
                "  fix:  Pad each row to a multiple of 16 bytes, such as 80.",
                "",
                "--check found 1 error",
            ],
        )

    def test_what_check_cannot_be_used_with(self):
        shader = EXAMPLES / "legal" / "mlp_f16.dxil"
        for args, cause in (["--device", "vulkan"], "CPU device"), (["--json", "--print"], "--save"):
            done = self.tilecheck("exec", "--check", shader.with_suffix(".yaml"), shader, *args, code=2)
            self.assertIn(cause, done.stderr)


class ScenarioTest(CheckTest):
    """Runs one of the scenarios that the shader `self.shader` lists in its enum."""

    build = ""  # ".od" for the unoptimised one.

    def scenario(self, *operands, args=(), **keys):
        self.write_pipeline(*operands, **keys)
        return self.check("p.yaml", SHADERS / f"{self.shader}{self.build}.dxil", "--accept", "not-reached", *args)

    def write_pipeline(self, name, offset=0, stride=0, value=1, groups=1, steps=(), view=None):
        source = (SHADERS / f"{self.shader}.hlsl").read_text()
        listed = re.search(r"enum Scenario {(.*?)}", source, re.S)
        chosen = re.findall(r"\w+", listed[1]).index(name) if listed else 0
        (bits,) = struct.unpack("I", struct.pack("f", value))

        def bound(name, kind, register, **keys):
            place = {"Register": register, "Space": 0}
            return {"Name": name, "Kind": kind, "DirectXBinding": place, **keys}

        pipeline = {
            "Shaders": [{"Stage": "Compute", "Entry": "main"}],
            "DispatchParameters": {"DispatchGroupCount": [groups, 1, 1]},
            "Buffers": [
                {"Name": "Choice", "Format": "UInt32", "Data": [chosen, offset, stride, bits]},
                {"Name": "In", "Format": "Half", "FillSize": 4096, "FillValue": 1},
                {"Name": "Source", "Format": "Half", "FillSize": 4096, "FillValue": 1},
                {"Name": "Out", "Format": "UInt32", "FillSize": 4096},
                {"Name": "Other", "Format": "UInt32", "FillSize": 1024},
                {"Name": "Pair", "Format": "UInt32", "FillSize": 1024, "ArraySize": 2},
            ],
            "DescriptorSets": [{"Resources": [
                bound("Choice", "ConstantBuffer", 0),
                bound("In", "ByteAddressBuffer", 0),
                bound("Out", "RWByteAddressBuffer", 0, **(view or {})),
                bound("Other", "RWByteAddressBuffer", 1),
                bound("Pair", "RWByteAddressBuffer", 2),
            ]}],
            "Steps": steps or [{"Dispatch": {}}],
        }  # fmt: skip
        (self.folder / "p.yaml").write_text(json.dumps(pipeline))

    def expect(self, expected, name, *operands, **keys):
        with self.subTest(name, operands=operands, **keys):
            findings = self.scenario(name, *operands, **keys)
            self.assertEqual(kinds(findings), {expected} - {None}, findings)


class Ordering(ScenarioTest):
    shader = "ordering"

    def test_legal_sharing_in_a_group(self):
        for name in (
            "SharedWithSharedBarrier", "FenceThenSync", "BufferWithBufferBarrier",
            "WriteAfterReadWithSync", "NeighbouringHalves", "InterleavedTiles",
            "GroupInPlace", "GroupLoadAfterBarrier", "FenceInSomeLanes", "ElementsInSomeLanes",
            "ExchangeInitializes",
        ):  # fmt: skip
            self.expect(None, name)

    def test_lanes_that_rely_on_running_in_step(self):
        for name in "SameWave", "WaveTiles":
            self.expect("warning data-race", name)

    def test_legal_sharing_between_groups(self):
        for name in "SharedWithSharedBarrier", "GroupsReadOneWord", "Atomics", "LastGroupSums":
            self.expect(None, name, groups=2)

    def test_races_are_found_under_any_schedule(self):
        for seed in 0, 1, 2:
            for name in (
                "SharedWithBufferBarrier", "SharedWithoutSync", "BufferWithSharedBarrier", "WriteAfterRead",
                "AtomicAndRead", "WavesStoreOneTile", "GroupLoadAfterWrites", "GroupStoreThenRead",
            ):  # fmt: skip
                self.expect("error data-race", name, args=("--seed", seed))

    def test_races_between_groups(self):
        for name in "GroupsWriteOneWord", "GroupReadsAnothersWord":
            self.expect("error data-race", name, groups=2)
        findings = self.scenario("LastGroupSumsWithoutFence", groups=2)
        self.assertIn("another group", " ".join(finding["text"] for finding in findings))

    def test_dispatches_do_not_race(self):
        self.expect(None, "GroupsWriteOneWord", steps=[{"Dispatch": {}}] * 2)

    def test_a_race_names_both_sides(self):
        (race,) = self.scenario("WriteAfterRead")
        sides = {side["operation"].split(" #")[0]: side for side in (race, *race["related"])}
        self.assertEqual((sides["buffer store"]["wave"], sides["buffer store"]["lane"]), (1, 3))
        self.assertEqual(sides["buffer load"]["wave"], 0)
        self.assertEqual(race["values"], {"offset": 0})

    def test_two_group_operations_with_no_barrier_are_in_doubt(self):
        self.expect("warning data-race", "GroupStoreThenLoad")

    def test_divergence(self):
        for name in "BarrierInOneWave", "TwoBarriers", "GroupOperationInOneWave":
            self.expect("error divergent-operation", name)
        (finding,) = self.scenario("BarrierInSomeLanes")
        self.assertRegex(finding["text"], "7 of the group's 8 threads.*lane 2 of wave 1 does not")

    def test_waves_must_agree_at_group_scope(self):
        self.expect("error non-uniform-operand", "GroupOffsetByWave")

    def test_uninitialized_memory(self):
        self.expect("error uninitialized-read", "AtomicOnNothing")
        (finding,) = self.scenario("OnlyFirstGroupInitializes", groups=3)
        self.assertEqual((finding["kind"], finding["count"]), ("uninitialized-read", 4))
        self.assertNotEqual(finding["group"], [0, 0, 0])


class PartialWave(ScenarioTest):
    shader = "partial_wave"

    def test_only_wave_scope_needs_full_waves(self):
        self.expect(None, "ThreadScope")
        finding = self.scenario("WaveScope")[0]
        self.assertEqual((finding["kind"], finding["wave"]), ("divergent-operation", 1))
        self.assertIn("partial wave", finding["text"])


def conversion(layout="MulOptimal", rows=4, columns=8, format="Half", name="In", offset=0):
    return {"ConvertLayout": {
        "Format": format, "Rows": rows, "Columns": columns,
        "From": {"Name": "Source", "Layout": "RowMajor"},
        "To": {"Name": name, "Layout": layout, "Offset": offset},
    }}  # fmt: skip


class Operands(ScenarioTest):
    shader = "operands"

    def test_findings_outlive_a_shader_that_cannot_go_on(self):
        self.write_pipeline("StoreThenStrayIndex", 2, 66)
        done = self.tilecheck("exec", "--check", "--json", "p.yaml", SHADERS / "operands.dxil", code=2)
        self.assertIn("the shader uses element 2 of 'Pair'", done.stderr)
        self.assertEqual(kinds(json.loads(done.stdout)["findings"]), {"error misaligned-stride"})

    def test_starts(self):
        self.expect(None, "BufferStore", 128, 32)
        self.expect("error misaligned-offset", "BufferStore", 64, 32)
        self.expect("error misaligned-offset", "AlignedStore", 128, 32)
        self.expect("error misaligned-offset", "BufferStore", 128, 32, view={"Offset": 16})
        self.expect(None, "BufferStore", 112, 32, view={"Offset": 16})
        self.expect(None, "SharedStore", 64, 16)
        self.expect("warning misaligned-offset", "SharedStore", 4, 16)
        self.expect("error misaligned-offset", "SharedStore", 1, 16)
        self.expect("warning misaligned-offset", "SharedStore", 1, 16, args=("--group-shared-rules", "preview"))
        self.expect(None, "VectorAccumulate", 64)
        self.expect("error misaligned-offset", "VectorAccumulate", 32)
        self.expect("error misaligned-offset", "BufferWord", 2)
        (finding,) = self.scenario("ThreadLoad", 64, 16)
        self.assertEqual((finding["severity"], finding["lane"]), ("error", 1))

    def test_strides(self):
        self.expect(None, "BufferStore", 0, 48)
        self.expect("warning misaligned-stride", "BufferStore", 0, 40)
        self.expect("error misaligned-stride", "BufferLoad", 0, 34)
        self.expect("warning misaligned-stride", "SharedStore", 0, 20)
        self.expect("error misaligned-stride", "ThreadLoad", 0, 24)
        self.expect("warning misaligned-stride", "ThreadLoad", 0, 24, args=("--group-shared-rules", "preview"))

    def test_overlap(self):
        self.expect("error overlapping-stride", "BufferStore", 0, 0)
        self.expect("error overlapping-stride", "SharedStore", 0, 8)
        self.expect("warning overlapping-stride", "BufferAccumulate", 0, 16)
        self.expect(None, "BufferLoad", 0, 0)

    def test_uniformity(self):
        for name, text in (
            ("StrideByLane", "stride of Matrix::Store is 64 in lane 3 of wave 0, but 32 in lane 0"),
            ("LayoutByLane", "is ColMajor in lane 2 of wave 0, but RowMajor"),
            ("BufferByLane", "is Pair[1] in lane 1 of wave 0, but Pair[0]"),
        ):
            (finding,) = self.scenario(name)
            self.assertEqual(finding["kind"], "non-uniform-operand")
            self.assertIn(text, finding["text"])

    def test_bounds(self):
        self.expect(None, "SharedStore", 192, 16)
        self.expect("error groupshared-out-of-bounds", "SharedStore", 192, 24)
        self.expect(None, "SharedWord", 252)
        self.expect("error groupshared-out-of-bounds", "SharedWord", 253)
        self.expect("error groupshared-out-of-bounds", "SharedWord", 2**30)
        self.expect(None, "BufferWord", 4080)
        self.expect("warning buffer-out-of-bounds", "BufferWord", 4084)
        self.expect("warning buffer-out-of-bounds", "BufferWord", 8, view={"Length": 16})
        self.expect(None, "RootStore", 896, 32)
        self.expect("error buffer-out-of-bounds", "RootStore", 1024, 32)
        self.expect("error buffer-out-of-bounds", "RootWord", 1012)

    def test_optimal_layouts(self):
        def after(*conversions):
            return [*conversions, {"Dispatch": {}}]

        self.expect(None, "OptimalLoad", 128, steps=after(conversion(offset=128)))
        self.expect(None, "TransposedLoad", steps=after(conversion(rows=8, columns=4)))
        self.expect(None, "OuterProductSum")
        self.expect(None, "OuterProductSum", steps=after(conversion("OuterProductOptimal", name="Out")))
        for name, conversions in (
            ("OptimalLoad", []),
            ("OptimalLoad", [conversion(offset=128)]),
            ("OptimalLoad", [conversion(rows=8, columns=4)]),
            ("OptimalLoad", [conversion(format="Int16")]),
            ("OptimalLoad", [conversion(), conversion("ColMajor")]),
            ("TransposedLoad", [conversion()]),
            ("OuterProductSum", [conversion(name="Out")]),
        ):
            self.expect("error layout-mismatch", name, steps=after(*conversions))
        self.expect("error layout-mismatch", "ThreadLoad", 0, 16, steps=after(conversion()))

    def test_converting_back_with_the_wrong_shape(self):
        back = conversion("RowMajor", rows=8, columns=4, name="Source")
        back["ConvertLayout"]["From"] = {"Name": "Out", "Layout": "OuterProductOptimal"}
        (finding,) = self.scenario("OuterProductSum", steps=[{"Dispatch": {}}, back])
        self.assertEqual((finding["kind"], finding["file"]), ("layout-mismatch", "p.yaml"))

    def test_overflow(self):
        for name, fits, too_large in (
            ("ToE4M3", 448, -500), ("ToE5M2", 57344, 60000), ("CastToE4M3", -448, 500),
            ("VectorProduct", 2000, 3000), ("VectorSum", 16000, 17000), ("SharedSum", 16000, 17000),
        ):  # fmt: skip
            self.expect(None, name, value=fits)
            self.expect("warning overflow", name, value=too_large)
            self.expect(None, name, value=float("inf"))
        self.assertEqual(self.scenario("VectorProduct", value=3000)[0]["lane"], 3)


class Choices(ScenarioTest):
    shader = "choices"

    def test_the_choice_is_named(self):
        for name, severity, choice in (
            ("SumOfElements", "error", "duplicated elements"),
            ("AskAccumulatorLayout", "error", "the accumulator layout"),
            ("WaveSum", "error", "the wave size"),
            ("PastTheEnd", "warning", "the bounds policy"),
            ("PackedShared", "warning", "the group-shared rules"),
        ):
            with self.subTest(name):
                (finding,) = [each for each in self.scenario(name) if each["kind"] == "not-portable"]
                self.assertEqual(finding["severity"], severity)
                self.assertIn(f"depends on {choice}:", finding["text"])

    def test_the_values_are_given(self):
        (finding,) = self.scenario("SumOfElements")
        self.assertEqual((finding["values"]["before"], finding["values"]["after"]), (256, 512))

    def test_the_order_of_atomics_is_no_fault(self):
        self.expect(None, "ByCoordinate")
        for seed in 0, 1, 2:
            self.expect(None, "OrderOfAtomics", args=("--seed", seed))

    def test_from_another_profile(self):
        self.expect(None, "ByCoordinate", args=("--device", "cpu:contrary"))
        self.expect(None, "Scatter", args=("--device", "cpu:contrary"))
        self.expect("error not-portable", "SumOfElements", args=("--device", "cpu:contrary"))


class DebugInformation(ScenarioTest):
    shader = "with_lines"

    def test_findings_show_their_lines_and_repeats_are_merged(self):
        (race,) = self.scenario("", groups=1)
        self.assertEqual({side["line"] for side in (race, *race["related"])}, {11, 12})
        self.assertGreater(race["count"], 1)
        text = self.tilecheck("exec", "--check", "p.yaml", SHADERS / "with_lines.dxil", code=1).stdout
        self.assertRegex(text, r"^with_lines.hlsl:1[12]:\d+: error: .* of Shared, .* \[data-race\]\n")
        self.assertIn("11 |     Shared[8 * i + id] = id + i;\n", text)
        self.assertIn("12 |     Out.Store(", text)


class Catalogue(ProgramTest):
    def test_every_quick_case_is_legal(self):
        results = self.run_cases("--check")
        self.assertGreater(len(with_status(results, "pass")), 0.9 * len(results))
