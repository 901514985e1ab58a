"""exec, and the pipeline format of docs/pipelines.md."""

import json
import struct

from harness import ROOT, ProgramTest

SHADERS = ROOT / "tests" / "shaders"
COPY = SHADERS / "pipeline" / "copy.dxil"
HEAD = "Shaders: [{ Stage: Compute, Entry: main }]\n"
SETS = "DescriptorSets: [{ Resources: [{ Name: In }, { Name: Out }] }]\n"


def copying(source, target="Format: Hex32, FillSize: 16", rest=SETS):
    """A pipeline for copy.hlsl, whose buffer In is on line 3."""
    return f"{HEAD}Buffers:\n  - {{ Name: In, {source} }}\n  - {{ Name: Out, {target} }}\n{rest}"


def renamed(name, target="Format: Hex32, FillSize: 8", view=""):
    """A pipeline for copy.hlsl, whose output has this name."""
    text = copying("Format: UInt32, Data: [1, 2]", target).replace("Name: Out }", f"Name: Out, {view}ShaderName: @ }}")
    return text.replace("Name: Out", f"Name: {json.dumps(name)}").replace("@", "Out")


class PipelineTest(ProgramTest):
    def exec(self, text, *args, shader=COPY, code=0):
        (self.folder / "p.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.tilecheck("exec", "p.yaml", shader, *args, code=code)

    def output(self, text, shader=COPY):
        self.exec(text, "--save", "out", "--save-as", "raw", shader=shader)
        return (self.folder / "out" / "Out.bin").read_bytes()

    def copied(self, source, size):
        return self.output(copying(source, f"Format: Hex8, FillSize: {size}"))

    def refused(self, text, *parts, code=2, shader=COPY):
        with self.subTest(parts):
            message = self.exec(text, code=code, shader=shader).stderr
            for part in parts:
                self.assertIn(part, message)


class Examples(ProgramTest):
    def test_every_legal_example_passes(self):
        pipelines = [*ROOT.glob("examples/legal/*.yaml"), *ROOT.glob("examples/preview/*.yaml")]
        self.assertEqual(len(pipelines), 15)
        for pipeline in pipelines:
            with self.subTest(pipeline):
                done = self.tilecheck("exec", pipeline, pipeline.with_suffix(".dxil"))
                self.assertRegex(done.stdout, r"\n[1-9] passed, 0 failed\n$")

    def test_a_profile_refuses_what_it_does_not_support(self):
        pipeline = ROOT / "examples" / "legal" / "contention_descriptor_f32.yaml"
        args = pipeline, pipeline.with_suffix(".dxil"), "--device", "cpu:wave64"
        self.assertIn("wave size", self.tilecheck("exec", *args, code=3).stderr)


class Data(PipelineTest):
    def test_formats(self):
        for format, data, expected in (
            ("Int8", "-128, 127, -1, 0x10", bytes([0x80, 0x7F, 0xFF, 0x10])),
            ("UInt8", "0, 255, 7, 0xa0", bytes([0, 255, 7, 0xA0])),
            ("Float8E4M3FN", "448, -1.0625, nan, 0x01", bytes([0x7E, 0xB8, 0x7F, 1])),
            ("Float8E5M2", "57344, -inf, 1.375, 0", bytes([0x7B, 0xFC, 0x3E, 0])),
            ("BFloat16", "1.00390625, -2", struct.pack("2H", 0x3F80, 0xC000)),
            ("Half", "0.1, 65504, -0, 6e-8", struct.pack("4e", 0.1, 65504, -0.0, 6e-8)),
            ("Float16", "0x3c00, 1", struct.pack("2H", 0x3C00, 1)),
            ("Float32", "0.1, -INF, 0x1p-3", struct.pack("3f", 0.1, float("-inf"), 0.125)),
            ("Float64", "0.1", struct.pack("d", 0.1)),
            ("Int64", "-9223372036854775808", struct.pack("q", -(2**63))),
            ("Hex64", "0xfedcba9876543210", struct.pack("Q", 0xFEDCBA9876543210)),
            ("Bool", "1, 0", struct.pack("2I", 1, 0)),
        ):
            with self.subTest(format):
                self.assertEqual(self.copied(f"Format: {format}, Data: [{data}]", len(expected)), expected)

    def test_a_value_that_does_not_fit(self):
        for format, value in (
            ("Int8", "128"), ("UInt8", "-1"), ("UInt32", "4294967296"), ("Int32", "1.5"),
            ("Half", "70000"), ("Float8E4M3FN", "480"), ("Float8E4M3FN", "inf"), ("Float32", "1e39"),
            ("Float32", "one"), ("Float16", "1.0"), ("UInt32", "010"), ("Bool", "2"),
        ):  # fmt: skip
            source = f"Format: {format}, Data: [0, {value}]"
            self.refused(copying(source), "p.yaml:3:", f"'{value}' does not fit {format}")

    def test_fills(self):
        self.assertEqual(self.copied("Format: Half, FillSize: 8, FillValue: 1.5", 8), struct.pack("e", 1.5) * 4)

        def random(keys, format="Float32", code="256f"):
            source = f"Format: {format}, FillSize: 1024, FillRandom: {{ {keys} }}"
            return struct.unpack(code, self.copied(source, 1024))

        values = random("Seed: 7, Min: 2, Max: 3")
        self.assertTrue(2 <= min(values) < 2.1 and 2.9 < max(values) <= 3)
        self.assertEqual(values, random("Seed: 7, Min: 2, Max: 3"))
        self.assertNotEqual(values, random("Seed: 8, Min: 2, Max: 3"))
        self.assertEqual(set(random("Seed: 1, Min: -2, Max: 1, WholeNumbers: true")), {-2, -1, 0, 1})
        self.assertEqual(set(random("Seed: 1, Min: -2, Max: 1", "Int8", "1024b")), {-2, -1, 0, 1})

    def test_what_is_saved_reads_back(self):
        self.exec(copying("Format: Half, Data: [1, 2, -3, 0.5]", "Format: Half, FillSize: 8"), "--save", "a")
        self.assertIn(b"'descr': '<f2'", (self.folder / "a" / "Out.npy").read_bytes())
        self.assertEqual(self.copied("Format: Float32, DataFile: a/Out.npy", 16), struct.pack("4f", 1, 2, -3, 0.5))

    def test_saving_never_replaces_an_input(self):
        (self.folder / "Out.bin").write_bytes(b"abcd")
        text = copying("Format: Hex8, Data: [1, 2, 3, 4]", "Format: Hex8, DataFile: Out.bin")
        self.assertIn("would replace", self.exec(text, "--save", ".", "--save-as", "raw", code=2).stderr)
        self.assertEqual((self.folder / "Out.bin").read_bytes(), b"abcd")

    def test_nor_the_pipeline_a_shader_or_a_profile(self):
        save = "--save", ".", "--save-as", "raw"
        (self.folder / "p.yaml").write_text(GOOD)
        profile = self.tilecheck("caps", "--json").stdout.encode()
        for content, args in (
            (GOOD.encode(), ("Out.bin", COPY)),
            (COPY.read_bytes(), ("p.yaml", "Out.bin")),
            (profile, ("p.yaml", COPY, "--device", "cpu:Out.bin")),
        ):
            (self.folder / "Out.bin").write_bytes(content)
            self.assertIn("would replace", self.tilecheck("exec", *args, *save, code=2).stderr)
            self.assertEqual((self.folder / "Out.bin").read_bytes(), content)

    def test_a_buffer_is_saved_under_its_own_name(self):
        for name, file in ("重み", "重み"), ("выход 1.bias", "выход 1.bias"), ("../a:b", "_._a_b"), ("a\nb", "a_b"):
            self.assertEqual(self.exec(renamed(name), "--save", "out").stderr, f"saved out/{file}.npy\n")
            self.assertTrue((self.folder / "out" / f"{file}.npy").exists())

    def test_no_name_can_forge_a_line(self):
        forged = "9 passed, 0 failed"
        for line_end in "\n", "\r", "\x85", "\u2028":
            name = f"x{line_end}{forged}{line_end}"
            quoted = json.dumps(name)
            result = f"Results: [{{ Result: {quoted}, Rule: BufferExact, Actual: {quoted}, Expected: In, Length: 8 }}]"
            text = renamed(name, "Format: Hex32, FillSize: 8, FillValue: 7", "Length: 4, ") + result
            for done in (
                self.exec(text, "--print", "--check", "--save", "out", "--compare", "cpu", code=1),
                self.exec(text.replace("Length: 4", "Length: 64"), code=2),
            ):
                self.assertIn(forged, done.stdout + done.stderr)
                self.assertNotIn(forged, (done.stdout + done.stderr).splitlines())

    def test_outputs_are_printed_if_there_are_no_results(self):
        done = self.exec(copying("Format: Half, Data: [1.5, -2]", "Format: Half, FillSize: 4"))
        self.assertEqual(done.stdout, "Buffers:\n  - Name: Out\n    Format: Half\n    Data: [ 1.5, -2 ]\n")
        long = copying("Format: Int32, Data: [5]", "Format: Int32, FillSize: 8000, FillValue: 9")
        self.assertIn("The first 1024 of 2000 values", self.exec(long).stdout)
        self.assertEqual(self.exec(long, "--print").stdout.count("9"), 1999)


class Steps(PipelineTest):
    def test_views(self):
        sets = "DescriptorSets: [{ Resources: [{ Name: In, Offset: 16, Length: 8 }, { Name: Out, Offset: 16, Length: 4 }] }]"
        text = copying("Format: UInt32, Data: [1, 2, 3, 4, 5, 6, 7]", "Format: UInt32, FillSize: 24", sets)
        self.assertEqual(struct.unpack("6I", self.output(text)), (0, 0, 0, 0, 5, 0))
        self.refused(text.replace("Length: 8", "Length: 16"), "p.yaml:5:", "past the end of In")

    def test_several_dispatches(self):
        add = json.dumps(str(SHADERS / "pipeline" / "copy.add.dxil"))
        steps = f"""Steps:
          - Dispatch: {{}}
          - Dispatch: {{ Shader: {add}, DispatchGroupCount: [2, 1, 1] }}
          - Dispatch:
              Shader: {add}
              DescriptorSets: [{{ Resources: [{{ Name: Out, ShaderName: In, Offset: 8 }}, {{ Name: Out }}] }}]
        """
        text = copying("Format: UInt32, Data: [1, 20, 300]", "Format: UInt32, FillSize: 12", SETS + steps)
        self.assertEqual(struct.unpack("3I", self.output(text)), (302, 40, 300))

    def test_a_repeated_block_runs_in_order(self):
        add = json.dumps(str(SHADERS / "pipeline" / "copy.add.dxil"))
        steps = f"""Steps:
          - Dispatch: {{}}
          - Repeat:
              Count: 3
              Steps:
                - Repeat: {{ Count: 2, Steps: [Dispatch: {{ Shader: {add} }}] }}
                - Dispatch:
                    Shader: {add}
                    DescriptorSets: [{{ Resources: [{{ Name: Out, ShaderName: In }}, {{ Name: Out }}] }}]
          - Dispatch: {{ Shader: {add} }}
        """
        text = copying("Format: UInt32, Data: [1]", "Format: UInt32, FillSize: 4", SETS + steps)
        self.assertEqual(struct.unpack("I", self.output(text)), ((((1 + 2) * 2 + 2) * 2 + 2) * 2 + 1,))
        self.refused(text.replace("Count: 3", "Count: 0"), "p.yaml:9:")
        self.refused(text.replace("Count: 2", "Count: 4294967295"), "p.yaml:11:", "limit of 65536 steps")
        self.refused(text.replace("Count: 3", "Count: 21845"), "p.yaml:15:", "limit of 65536 steps")
        self.refused(text.replace(f"[Dispatch: {{ Shader: {add} }}]", "[]"), "p.yaml:11:", "Steps is empty")

    def test_layout_conversions(self):
        def convert(source, target):
            return f"  - ConvertLayout: {{ Format: UInt8, Rows: 2, Columns: 3, From: {source}, To: {target} }}\n"

        optimal = "{ Name: Optimal, Layout: MulOptimal, Offset: 128 }"
        text = copying(
            "Format: UInt8, Data: [1, 2, 3, 4, 5, 6]",
            "Format: UInt8, FillSize: 10",
            "  - { Name: Optimal, Format: UInt8, Data: [] }\nSteps:\n"
            + convert("{ Name: In, Layout: RowMajor }", optimal)
            + convert(optimal, "{ Name: Out, Layout: ColMajor, Stride: 4 }"),
        )
        self.assertEqual(list(self.output(text)), [1, 4, 0, 0, 2, 5, 0, 0, 3, 6])
        self.refused(text.replace("Stride: 4", "Stride: 5"), "p.yaml:8:", "ends at byte 12")


class Results(PipelineTest):
    def compare(self, actual, expected, rule, code, format="Float32", args=()):
        rest = (
            f"  - {{ Name: Want, Format: {format}, Data: [{expected}] }}\n{SETS}"
            f"Results: [{{ Result: Same, Actual: Out, Expected: Want, Rule: {rule} }}]\n"
        )
        data = f"Format: {format}, Data: [{actual}]"
        with self.subTest(actual=actual, expected=expected, rule=rule):
            return self.exec(copying(data, data, rest), *args, code=code).stdout

    def test_a_mismatch_shows_values_and_bits(self):
        self.assertEqual(
            self.compare("1, 2.5, 3", "1, 2, 3", "BufferExact", 1),
            "FAIL Same (p.yaml:7): 1 of 3 elements of Out break BufferExact\n"
            "  Out[1]: expected 2 (0x40000000), got 2.5 (0x40200000)\n"
            "  largest error 0.5, RMS error 0.289; NaNs: 0 expected, 0 found\n"
            "  worst is Out[1]: 2 (0x40000000) expected, 2.5 (0x40200000) found\n0 passed, 1 failed\n",
        )
        (result,) = json.loads(self.compare("1, 2.5", "1, 2", "BufferExact", 1, args=["--json"]))["results"]
        self.assertEqual((result["status"], result["first"][0]["place"]), ("fail", "Out[1]"))
        self.assertIn("Out has 4 bytes, but Want has 8", self.compare("1", "1, 2", "BufferExact", 1))

    def test_the_figures_of_a_mismatch(self):
        def figures(actual, expected, format="Float32"):
            (result,) = json.loads(self.compare(actual, expected, "BufferExact", 1, format, ["--json"]))["results"]
            keys = "differing", "largest_error", "rms_error", "nans", "expected_nans", "infinities"
            return *(result[key] for key in keys), result["worst"]["place"]

        self.assertEqual(figures("4, -3, 1, 1", "1, 1, 1, 1"), (2, 4, 2.5, 0, 0, 0, "Out[1]"))
        self.assertEqual(figures("3, nan, inf, nan", "1, 1, 1, nan", "Half"), (3, 2, 2, 2, 1, 1, "Out[1]"))
        self.assertEqual(figures(2**63 - 1, 2**63 - 2, "Int64"), (1, 1, 1, 0, 0, 0, "Out[0]"))

    def test_closeness_is_numpy_s(self):
        rule = "BufferFloatClose, RelativeTolerance: 0.25, AbsoluteTolerance: 0.5"
        self.compare("5.5, 0.5, inf", "4, -0, inf", rule, 0)
        self.compare("5.5001", "4", rule, 1)
        self.compare("6", "8.5", rule, 0)  # Relative to the expected value alone.
        self.compare("8.5", "6", rule, 1)
        self.compare("1", "inf", rule, 1)
        self.compare("nan", "nan", rule, 1)
        self.compare("nan", "nan", rule + ", EqualNaN: true", 0)
        self.compare("nan", "1", rule + ", EqualNaN: true", 1)
        self.compare("1000.009, 9e-9", "1000, 0", "BufferFloatClose", 0)
        self.compare("1000.011", "1000", "BufferFloatClose", 1)
        self.compare("1", "2", "BufferFloatClose, AbsoluteTolerance: inf", 2)
        self.compare("1", "1", "BufferExact, RelativeTolerance: 1", 2)

    def test_rules(self):
        self.compare("0", "-0", "BufferExact", 1)
        self.compare("0, nan", "-0, nan", "BufferFloatULP, ULPT: 0", 0)
        self.compare("nan", "1", "BufferFloatULP, ULPT: 4294967295", 1)
        self.compare("0x1.000004p0", "1", "BufferFloatULP, ULPT: 2", 0)
        self.compare("0x1.000004p0", "1", "BufferFloatULP, ULPT: 1", 1)
        self.compare("0", "1e-40", "BufferFloatULP, ULPT: 0", 0)
        self.compare("0", "1e-40", "BufferFloatULP, ULPT: 0, DenormMode: Preserve", 1)
        self.compare("-1e-9", "1e-9", "BufferFloatULP, ULPT: 0, ZeroTolerance: 1e-8", 0)
        self.compare("1.25", "1", "BufferFloatEpsilon, Epsilon: 0.25", 1)
        self.compare("1.25, 0", "1, 0", "BufferFloatEpsilon, Epsilon: 0.26", 0, "Half")
        self.compare("1, 9", "1, 2", "BufferExact, Length: 4", 0)

    def test_a_result_that_cannot_fail_is_refused(self):
        others = "".join(
            f"  - {{ Name: {name}, Format: Hex32, Data: [{data}] }}\n"
            for name, data in (("Want", "1"), ("Too", "1"), ("None", ""), ("Nil", ""))
        )

        def judging(keys):
            return copying("Format: Hex32, Data: [1]", rest=f"{others}{SETS}Results: [{{ Result: R, {keys} }}]")

        for keys, cause in (
            ("Actual: Out, Expected: Out, Rule: BufferExact", "compares 'Out' with itself"),
            ("Actual: Out, Expected: Out, Rule: BufferAlternatives, Elements: []", "with itself"),
            ("Actual: Out, Expected: Want, Rule: BufferExact, Length: 0", "compares 0 bytes"),
            ("Actual: None, Expected: Nil, Rule: BufferExact", "compares 0 bytes"),
            ("Actual: Too, Expected: Want, Rule: BufferExact", "no step uses 'Too' or 'Want'"),
        ):
            self.refused(judging(keys), "p.yaml:10:", "'R' tests nothing", cause)
        listed = "Actual: Out, Expected: Out, Rule: BufferAlternatives, Elements: [{{ Offset: 0, OneOf: [{}] }}]"
        self.exec(judging(listed.format(1)))
        self.exec(judging(listed.format(2)), code=1)

    def test_a_nan_that_meets_a_nan_says_how_it_could_pass(self):
        self.assertIn("only with EqualNaN: true", self.compare("nan", "nan", "BufferFloatClose", 1))

    def test_alternatives(self):
        rule = "BufferAlternatives, Elements: [{ Offset: 4, Count: 2, OneOf: [7], Between: [2, 3], AnyNaN: true }]"
        self.compare("1, 2.5, 7", "1, 0, 0", rule, 0)
        self.compare("1, nan, 3", "1, 0, 0", rule, 0)
        self.assertIn("largest error 1, RMS error 0.577", self.compare("1, 2.5, 4", "1, 0, 0", rule, 1))
        self.assertIn("Out[2]: 7 (0x40e00000) expected", self.compare("1, 2.5, 6", "1, 0, 0", rule, 1))
        for between, code in ("[0, 0]", 0), ("[1, -1]", 1), ("[nan, 1]", 1):
            self.compare("-0", "5", f"BufferAlternatives, Elements: [{{ Offset: 0, Between: {between} }}]", code)
        self.compare("2, 2.5, 7", "1, 0, 0", rule, 1)
        self.compare("1, 2", "1, 0", rule, 2)


GOOD = copying("Format: UInt32, Data: [1, 2]")


class BadInput(PipelineTest):
    def test_files_as_people_save_them(self):
        expected = self.exec(GOOD).stdout
        for name, text in (
            ("CRLF", GOOD.replace("\n", "\r\n")),
            ("byte-order mark", "\ufeff---\r\n" + GOOD),
            ("no last line feed", GOOD.rstrip()),
            ("comments", "# größe [\n\n" + GOOD.replace("\n", "  # it's {\n") + "...\n\n"),
            ("Latin-1 comment", b"# gr\xf6\xdfe\n" + GOOD.encode()),
            ("CR alone", f"# A comment.\n{GOOD}".replace("\n", "\r")),
            ("CR after a comment", GOOD.replace("Buffers:", "# A comment.\rBuffers:")),
            ("trailing comma", GOOD.replace("2]", "2,\n      ]")),
            ("quotes", GOOD.replace("In", '"In"').replace('U"In"', "UIn").replace("[1", "['1'")),
        ):
            with self.subTest(name):
                self.assertEqual(self.exec(text).stdout, expected)
        self.refused(GOOD.encode("utf-16"), "UTF-16")
        self.refused(GOOD.replace("  - ", "\t- "), "tabs")
        self.refused(f"```yaml\n{GOOD}```\n", "Markdown fence")
        self.refused(GOOD.replace("Shaders: ", "Shaders:\xa0"), "no-break space")

    def test_mistakes_name_their_line(self):
        for old, new, *parts in (
            ("Data:", "Date:", "p.yaml:3:", "unknown key 'Date'", "Data"),
            ("Buffers:", "buffers:", "p.yaml:2:", "unknown key 'buffers'"),
            ("UInt32", "Uint32", "p.yaml:3:", "unknown format", "UInt32"),
            ("Format: UInt32, ", "", "p.yaml:3:", "'Format' is missing"),
            ("Data:", "Format: Hex8, Data:", "p.yaml:3:", "given twice"),
            ("[1, 2]", "1", "p.yaml:3:", "expected a list"),
            ("[1, 2]", "[1, 2", "p.yaml:3:", "bad YAML"),
            ("Name: Out, F", "Name: In, F", "p.yaml:4:", "already a buffer named 'In'"),
            ("FillSize", "ZeroInitSize", "p.yaml:4:", "is now FillSize"),
            ("{ Name: Out }", "{ Name: Oot }", "p.yaml:5:", "unknown buffer 'Oot'", "Out"),
            ("Shaders", "TilecheckVersion: 3\nNovelty: 1\nShaders", "p.yaml:1:", "newer tilecheck"),
            (GOOD, "", "p.yaml:1:", "empty"),
            (GOOD, GOOD + "---\n" + GOOD, "second document"),
        ):
            self.refused(GOOD.replace(old, new), *parts)
        self.refused(COPY.read_bytes(), "p.yaml:1:", "not a text file")
        self.assertIn("absent.yaml", self.tilecheck("exec", "absent.yaml", COPY, code=2).stderr)
        self.refused(GOOD, "absent.dxil", shader="absent.dxil")

    def test_wrong_bindings(self):
        at = "Kind: {}, DirectXBinding: {{ Register: {}, Space: 0 }}".format
        for resource, *parts in (
            (f"Name: Out, {at('RWByteAddressBuffer', 1)}", "nothing is bound to", "'Out' (u0)"),
            (f"Name: Out, {at('RWStructuredBuffer', 0)}", "this is a RWStructuredBuffer", "RWByteAddressBuffer"),
            (f"Name: Out, {at('ByteAddressBuffer', 0)}", "t0 is already bound"),
            ("Name: Out, ShaderName: Result", "unknown shader resource 'Result'"),
            ("Name: Out, ShaderName: Out, HeapIndex: 1", "only one of"),
        ):
            self.refused(GOOD.replace("{ Name: Out }", f"{{ {resource} }}"), "p.yaml:5:", *parts)
        spare = "{ Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 1, Space: 2 } }"
        self.refused(GOOD.replace("{ Name: Out }", f"{spare}, {spare}"), "register t1, space2 is already bound")
        root = "RuntimeSettings: { DirectX: { RootParameters: [{ Kind: DescriptorTable }] } }"
        self.refused(GOOD + root, "p.yaml:6:", "embedded root signature")

    def test_what_is_sound_but_unsupported(self):
        self.refused(GOOD.replace("Compute", "Mesh"), "the Mesh stage", code=3)
        self.refused(GOOD.replace("{ Name: In }", "{ Name: In, Kind: Texture2DMS }"), "multisampling", code=3)

    def test_limits(self):
        laughs = "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 10}]\n" for i in range(1, 30))
        large = "".join(f"  - {{ Name: B{i}, Format: Hex8, FillSize: {2**30} }}\n" for i in range(5))
        for text, part in (
            (GOOD + "#" * (16 << 20), "limit of 16777216 bytes"),
            (GOOD + "Results: " + "[" * 1000000, "nesting"),
            (GOOD + "Results:\n" + "- " * 100000 + "x", "nesting"),
            ("a0: &a0 x\n" + laughs, "aliases"),
            (GOOD.replace("FillSize: 16", f"FillSize: {2**30 + 1}"), "limit of 1073741824"),
            (GOOD.replace("Buffers:\n", "Buffers:\n" + large), "in all"),
            (GOOD + "DispatchParameters: { DispatchGroupCount: [65536, 1, 1] }", "limit of 65535"),
            (GOOD + "DispatchParameters: { DispatchGroupCount: [65535, 65535, 2] }", "threads, more than"),
            (GOOD + "Steps: [" + "Dispatch: {}, " * 4097 + "]", "limit of 4096"),
        ):
            self.refused(text, "p.yaml", part)

    def test_a_shader_that_never_ends_is_stopped(self):
        text = GOOD.replace("{ Name: In }, ", "")
        for args in [], ["--check"]:
            done = self.exec(text, "--timeout", "0.3", *args, shader=SHADERS / "pipeline" / "endless.dxil", code=1)
            self.assertIn("timed out after 0.3 s", done.stderr)

    def test_hlsl_needs_a_compiler(self):
        done = self.exec(GOOD, "--dxc", "./absent", shader=COPY.with_suffix(".hlsl"), code=3)
        self.assertIn("github.com/microsoft/DirectXShaderCompiler/releases", done.stderr)
        self.assertIn("already compiled", self.exec(GOOD, "--", "-DX=1", code=2).stderr)
