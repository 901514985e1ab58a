"""Runs the shaders of tests/shaders, against values that are worked out here from their HLSL."""

import json
import math
import struct
from fractions import Fraction

from harness import ROOT, ProgramTest

SHADERS = ROOT / "tests" / "shaders"
WORD = 0xFFFFFFFF
POISON = 99


def buffer(format, data, **keys):
    return {"Format": format, "Data": list(data), **keys}


def words(data, **keys):
    return buffer("UInt32", [value & WORD for value in data], **keys)


def floats(data, **keys):
    return buffer("Float32", data, **keys)


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def rounded(value, code):
    return struct.unpack(code, struct.pack(code, value))[0]


def as_float(bits):
    return struct.unpack("f", struct.pack("I", bits))[0]


def as_word(value):
    return struct.unpack("I", struct.pack("f", value))[0]


def bytes_of(word):
    return list(word.to_bytes(4, "little"))


def quotient(a, b):
    return math.trunc(Fraction(a, b))


def flat(rows):
    return [value for row in rows for value in row]


def transposed(rows):
    return [list(column) for column in zip(*rows)]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def product(a, b):
    return [[dot(row, column) for column in zip(*b)] for row in a]


class ShaderTest(ProgramTest):
    device = ()  # Options of every run.
    env = None

    def check(self, name, inputs, expected, *options, groups=1, ulps=None, resources=None, **keys):
        """Runs every build of NAME.hlsl. Buffers are bound by name, with any keys in `resources`.

        An expected buffer that is not among the inputs starts as poison.
        """
        starts = {
            output: {**want, "Data": [POISON] * len(want["Data"])} for output, want in expected.items()
        }
        starts.update(inputs)
        rule = {"Rule": "BufferExact"} if ulps is None else {"Rule": "BufferFloatULP", "ULPT": ulps}
        bound = {output: {} for output in starts} | (resources or {})
        pipeline = {
            "Shaders": [{"Stage": "Compute", "Entry": "main"}],
            "DispatchParameters": {"DispatchGroupCount": [groups, 1, 1]},
            "Buffers": [{"Name": key, **value} for key, value in starts.items()]
            + [{"Name": f"Want {key}", **value} for key, value in expected.items()],
            "DescriptorSets": [
                {"Resources": [{"Name": key, **how} for key, how in bound.items() if how is not None]}
            ],
            "Results": [
                {"Result": key, "Actual": key, "Expected": f"Want {key}", **rule} for key in expected
            ],
            **keys,
        }
        (self.folder / "pipeline.yaml").write_text(json.dumps(pipeline), "utf-8")
        builds = [name] if name.endswith(".dxil") else self.builds_of(name)
        for build in builds:
            with self.subTest(build):
                done = self.tilecheck("exec", "pipeline.yaml", SHADERS / build, *self.device, *options, env=self.env)
                self.assertIn(f"{len(expected)} passed, 0 failed", done.stdout)
                self.output = done.stdout + done.stderr

    def builds_of(self, name):
        lines = (SHADERS / f"{name}.hlsl").read_text("utf-8").splitlines()
        builds = [line.split()[2].rstrip(":") for line in lines if line.startswith("// COMPILE")]
        self.assertTrue(builds)
        return builds


class Arithmetic(ShaderTest):
    def test_every_width(self):
        whole = [(-7, 2), (0x7FFF_8001_7FFF_8003, -5), (-(1 << 62) - 12345, 0x1_0001_0023), (9, 9)]
        real = [(1.1, -0.3), (-100.75, 7.0), (0.001, 0.6), (2049.0, 3.3)]
        integers, reals = [], []
        for bits in (16, 32, 64):
            for wrap in (lambda x: signed(x, bits), lambda x: x % (1 << bits)):
                for a, b in ((wrap(a), wrap(b)) for a, b in whole):
                    q, shift = quotient(a, b), b % bits
                    results = [a + b, a - b, a * b, q, a - q * b, a << shift, a >> shift, a & b, a | b]
                    results += [a ^ ~b, min(a, b), max(a, b), a * b + a, a < b, a >= b]
                    integers += [signed(wrap(result), 64) for result in results]
        for code in "efd":
            for a, b in ((rounded(a, code), rounded(b, code)) for a, b in real):
                results = [a + b, a - b, a * b, a / b, min(a, b), max(a, b), abs(a)]
                results += [min(max(b, 0), 1), -a, int(a), int(abs(b)), a <= b]
                reals += [rounded(result, code) for result in results]
        reals += [float(Fraction(a) * Fraction(b) - Fraction(a * b)) for a, b in real]
        self.check(
            "numbers",
            {"Whole": buffer("Int64", flat(whole)), "Real": buffer("Float64", flat(real))},
            {"Integers": buffer("Int64", integers), "Reals": buffer("Float64", reals)},
        )

    def test_math_intrinsics(self):
        inputs = [0.375, -1.25, 2.5, -3.5]
        functions = [math.sin, math.cos, math.tan, lambda x: math.asin(x / 4), lambda x: math.acos(x / 4)]
        functions += [math.atan, math.sinh, math.cosh, math.tanh, lambda x: 2**x]
        functions += [lambda x: math.log2(abs(x)), lambda x: abs(x) ** 0.5, lambda x: abs(x) ** -0.5]
        functions += [lambda x: x % 1, round, math.floor, math.ceil, math.trunc]
        results = [function(x) for function in functions for x in inputs]
        self.check(
            "math",
            {"In": floats(inputs)},
            {"Floats": floats(results), "Halves": buffer("Half", results)},
            ulps=1,
        )

    def test_bits_and_packing(self):
        inputs = [0, 0xFFFFFFFF, 0x7F800000, 0x3F803000, 0x00012345, 0xC77FF001]

        def half_toward_zero(x):
            sign = 0x8000 if math.copysign(1, x) < 0 else 0
            codes = (code for code in range(0x7C00, -1, -1) if half(code) <= abs(x))
            return sign | next(codes)

        def half(code):
            return struct.unpack("e", struct.pack("H", code))[0]

        def pack(values, low, high):
            return sum((min(max(value, low), high) & 0xFF) << 8 * i for i, value in enumerate(values))

        def results(u, v):
            x, y, wide = as_float(u), as_float(v), u << 32 | v
            us, vs = [signed(b, 8) for b in bytes_of(u)], [signed(b, 8) for b in bytes_of(v)]
            normal = math.isfinite(x) and abs(x) >= 2**-126
            return [
                math.isnan(x) + 2 * math.isinf(x) + 4 * math.isfinite(x) + 8 * normal,
                (x < y) + 2 * (not x >= y) + 4 * (x != y) + 8 * (x == x),
                (u & -u).bit_length() - 1,
                u.bit_length() - 1,
                max(signed(u), ~signed(u)).bit_length() - 1,
                wide.bit_length() - 1,
                (u & 0xFFFF).bit_length() - 1,
                bin(wide).count("1"),
                int(f"{u:032b}"[::-1], 2),
                1 if math.isnan(x) else half_toward_zero(x),
                as_word(half(u & 0x3FFF)),
                dot(bytes_of(u), bytes_of(v)) + 1,
                dot(us, vs) - 1,
                3 + sum(abs(a - b) for a, b in zip(bytes_of(u), bytes_of(v)) if a != 0),
                pack([signed(u), signed(v), u & 63, -5], -128, 127),
                pack(us, 0, 255),
                3 + (u + v >> 32),
                v ^ (u & 0x7FEFFFFF),
                quotient(signed(wide, 64), 1000003),
                signed(u, 16) >> 3,
                (u & 7) * 3 + (v & 14) // 2 + 100,
                (u & 7) * 5 + 2 * (v & 7) + 21,
            ]

        threads = [results(u, v) for u, v in zip(inputs, inputs[1:] + inputs[:1])]
        self.check("arithmetic", {"In": words(inputs)}, {"Out": words(flat(transposed(threads)))})

    def test_subnormals_are_kept_only_on_request(self):
        tiny = -(2.0**-130)
        inputs = {"In": floats([tiny, 2.0**20, 2.0**-100, 2.0**-30, 0])}
        kept = [tiny * 2**20, -tiny, 1, tiny, 2.0**-65, -130]
        self.check("subnormals.preserve.dxil", inputs, {"Out": floats(kept)})
        for build in ("subnormals.dxil", "subnormals.ftz.dxil"):
            self.check(build, inputs, {"Out": floats([-0.0, 0, 0, tiny, 0, "-inf"])})

    def test_minimum_precision(self):
        self.check(
            "min_precision",
            {
                "Constants": words([0, as_word(1.5), -3]),
                "In": floats([2, -0.5, -6, 10]),
            },
            {"Reals": floats([-0.75, 3, 15, -9]), "Integers": words([-6, 18])},
        )

    def test_long_vectors(self):
        xs = [[1, 9, 3, 4.5, 5, 6, 7], [2, -3, 8, 0.25, 5, 7, -1]]
        expected = []
        for id, (x, other) in enumerate(zip(xs, xs[::-1])):
            y = [(a if a > b else -b) + a + b for a, b in zip(x, other)]
            y[id + 2] = x[6 - id]
            expected += y + [dot(x, other), int(max(x) > 8), int(min(x) > 0), y[0], abs(y[6])]
        self.check("long_vectors", {"In": floats(flat(xs))}, {"Out": floats(expected)})


class Threads(ShaderTest):
    def test_reconvergence(self):
        ids = range(8)
        branch = [0 + 3 + 6 if id % 3 == 0 else 105 for id in ids]
        swapped = [20001 if id % 2 else 1020 for id in ids]
        company = [sum(min(i + 1, 4) * (7 - i) for i in range(id) if i != 2) for id in ids]
        peers = [sum(1 << other for other in ids if other % 3 == id % 3) for id in ids]
        chosen = [77, 67, POISON, 67, 67, 77, 67, 707]
        expected = branch + [sum(branch)] * 8 + swapped + company + peers + chosen
        self.check("control_flow", {}, {"Out": words(expected)})

    def test_wave_operations(self):
        def results(id):
            wave = range(id // 4 * 4, id // 4 * 4 + 4)
            xs = [5 - 2 * other for other in wave]
            lane = id % 4
            alike = xs[lane % 2 : lane : 2]
            return [
                id // 4 * 1000 + 240 + lane,
                (lane == 0) + 2 * (min(xs) < 0) + 4 * (max(xs) < 0) + 8,
                sum(1 << other % 4 for other in wave if other % 3 == 0),
                xs[3 - lane],
                min(xs),
                min(x & WORD for x in xs),
                int(max(xs) * 1.5),
                math.prod(xs),
                (xs[0] ^ xs[1] ^ xs[2] ^ xs[3]) + wave[3] * 100 + wave[0] * 1000,
                sum(xs[:lane]),
                math.prod(xs[:lane]),
                sum(other != 1 for other in wave[:lane]),
                0b0101 << lane % 2,
                sum(alike),
                sum(x > 0 for x in alike),
                2 * sum(wave),
            ]

        self.check("waves", {}, {"Out": words(flat(transposed(map(results, range(8)))))})

    def test_quads(self):
        def results(x, y, z):
            def label(x, y):
                return z * 100 + y * 10 + x

            def height(x, y):
                return x * x * (y + 1)

            def slopes(row, column):
                across = height(x | 1, row) - height(x & ~1, row)
                return across * 100 + height(column, 1) - height(column, 0)

            quad = [label(x & ~1 | corner & 1, corner >> 1) for corner in range(4)]
            neighbours = [label(x ^ 1, y), label(x, y ^ 1), label(x ^ 1, y ^ 1), quad[2]]
            return neighbours + [(3 in quad) + 2 * (114 not in quad), slopes(y, x), slopes(0, x & ~1)]

        threads = [results(x, y, z) for z in range(2) for y in range(2) for x in range(6)]
        self.check("quads", {}, {"Out": words(flat(transposed(threads)))})

    def test_atomics(self):
        totals = 8 * sum(range(16))
        squares = [0, 0]
        for id in range(16):
            squares[id % 2] ^= id * id
        self.check(
            "atomics",
            {"Raw": words([0] * 7), "Structured": words([0] * 4), "Typed": words([0] * 3)},
            {
                "Raw": words([2, 0xFFFF, 0, totals, 5, 9, 15 * 9]),
                "Structured": words([3, -4, 11, -12]),
                "Typed": words([*squares, -1]),
            },
            groups=2,
        )


class Memory(ShaderTest):
    def test_arrays(self):
        expected = []
        for group in range(2):
            for id in range(4):
                other = 3 - id
                expected += [
                    [[2, 3, 5], [7, 11, 13]][id % 2][(id + group) % 3],
                    (10 * id + 11 + group) * 100 + 10 * ((id + 1) % 4 + 1),
                    (5 - group) ** 2,
                    other + 1 + other * 10 ** (id % 3) + 1000 * (group + 1),
                ]
        self.check("arrays", {}, {"Out": words(expected)}, groups=2)

    def test_group_shared_limit(self):
        self.check("group_shared_limit", {}, {"Out": words([6, 5])})
        small = ["--device", "cpu:tier1-minimum"]
        done = self.tilecheck("exec", "pipeline.yaml", SHADERS / "group_shared_limit.dxil", *small, code=3)
        self.assertIn("40000 group-shared bytes", done.stderr)

    def test_every_kind_of_buffer_by_name(self):
        p = POISON
        self.check(
            "buffers",
            {
                "$Globals": words([3, 0, 0, 0, 0, 0, 5, 0, 0, 0, 6, 0]),
                "Raw": words([11, 12, 13, 14]),
                "Records": words([41, 0, 0, as_word(8), 42, 0, 0, as_word(9)], Stride=16),
                "Pairs": floats([0, 0, 1, 2, -3, 4.5], Channels=2),
                "Pages": buffer("UInt32", [[50, 51], [60, 61], [70, 71]], ArraySize=3),
            },
            {
                "Out": words(
                    [16, 2, 16, 3, 32, 4, 32, 6, 11, 12, 13, 14, 12, 13, 14, 0]
                    + [8, p, p, 41, 9, p, p, 42, p, 15, 70, p, p, 18, 61, p]
                ),
                "TypedOut": buffer("Int32", [-4, -2, -9, 6], Channels=2),
                "Appended": words([7, 7, p]),
            },
            resources={"Appended": {"HasCounter": True}},
        )

    def test_64_bit_typed_buffers(self):
        self.check(
            "typed_64",
            {"Pairs": buffer("Int64", [-100, 1 << 40], Channels=2), "Reals": buffer("Float64", [0.1, 0])},
            {"Total": buffer("Int64", [(1 << 40) - 100 + (3 << 32)]), "Reals": buffer("Float64", [0.1, 0.2])},
        )

    def test_a_typed_store_rounds_toward_zero_and_clamps(self):
        reals = [1 + 1.75 / 1024, -1 - 1.75 / 1024, 65520, -1e9, "inf", 1.75 * 2**-24, -(2**-25), 0.5]
        halves = [0x3C01, 0xBC01, 0x7BFF, 0xFBFF, 0x7C00, 0x0001, 0x8000, 0x3800]
        wholes = [0, 255, 256, -1, 32767, 32768, -32768, -32769]
        self.check(
            "typed_narrow",
            {"Reals": floats(reals), "Wholes": buffer("Int32", wholes)},
            {
                "Halves": buffer("Float16", halves),
                "Shorts": buffer("Int16", [0, 255, 256, -1, 32767, 32767, -32768, -32768]),
                "Octets": buffer("UInt8", [0] + [255] * 7),
            },
        )

    def test_root_signature_and_heap(self):
        def table(register):
            return {"Kind": "StructuredBuffer", "DirectXBinding": {"Register": register, "Space": 0}}

        def descriptor(name, kind):
            return {"Kind": "RootDescriptor", "Resource": {"Name": name, "Kind": kind}}

        inputs = {
            "Constants": words([4, 5000]),
            "Direct": words([1, 2]),
            "Late": words([3, 4]),
            "Early": words([5, 6]),
            "Fixed": words([10, 20]),
            "Chosen": buffer("UInt32", [[0, 700], [0, 800]], ArraySize=2),
        }
        expected = {"Out": words([5351, 5462, 710, 820])}
        heap = {
            "Fixed": {"Kind": "ByteAddressBuffer", "HeapIndex": 9},
            "Chosen": {"Kind": "StructuredBuffer", "HeapIndex": 4},
        }
        self.check("root_signature", inputs, expected, resources=heap)
        unused = {"Unused": words([0])}
        self.check("root_signature", inputs | unused, expected, resources={**heap, "Unused": table(WORD)})

        parameters = [
            {"Kind": "Constant", "Name": "Constants"},
            descriptor("Direct", "StructuredBuffer"),
            {"Kind": "DescriptorTable"},
            descriptor("Out", "RWStructuredBuffer"),
        ]
        in_root = dict.fromkeys(["Constants", "Direct", "Out"])
        self.check(
            "root_signature",
            inputs,
            expected,
            resources={**heap, **in_root, "Late": table(1), "Early": table(0)},
            RuntimeSettings={"DirectX": {"RootParameters": parameters}},
        )

    def test_nothing_outside_a_view_is_read_or_written(self):
        view = {"Offset": 128, "Length": 64}
        guarded = words(range(1000, 1096))
        buffers = {name: guarded for name in ("Raw", "Structured", "Typed")}
        for far, stride in [(128, 16), (1 << 20, 1 << 20), (1 << 31, 16), (WORD - 127, 16)]:
            with self.subTest(far=far, stride=stride):
                self.check(
                    "hostile",
                    {"Constants": words([far, stride] + [0] * 10), "In": guarded, **buffers},
                    {**buffers, "Seen": words([0] * 4)},
                    resources={name: view for name in ("In", *buffers)},
                )

    def test_a_handle_to_nothing_is_an_error(self):
        shader = SHADERS / "hostile_handles.dxil"
        self.tilecheck("inspect", shader, "--write-pipeline", "starter.yaml")
        starter = (self.folder / "starter.yaml").read_text("utf-8")
        for far, message in [(2, "element 2 of 'Pages', which has 2"), (64, "Heap[64]")]:
            pipeline = starter.replace("FillSize: 16 }", f"Data: [{far}] }}")
            (self.folder / "pipeline.yaml").write_text(pipeline, "utf-8")
            self.assertIn(message, self.tilecheck("exec", "pipeline.yaml", shader, code=2).stderr)


class LinAlg(ShaderTest):
    SQUARE = [[1, 2, 3, 4], [-5, 6, 7, 8], [9, 0, -1, 2], [3, 5, 8, 13]]

    def test_operations(self):
        a = [[(3 * row + column * column) % 9 - 4 for column in range(8)] for row in range(4)]
        b = [[a[column][row] + row + 10 * column for column in range(4)] for row in range(8)]
        ys = product(a, transposed(a))
        out = [POISON + value for value in flat(transposed(product(a, b)))] + flat(ys)
        out += [min(max(40 * value, -128), 127) for row in a for value in row[4:]] + [1]
        conversion = {
            "Format": "Float32",
            "Rows": 4,
            "Columns": 8,
            "From": {"Name": "Outer", "Layout": "OuterProductOptimal"},
            "To": {"Name": "Plain", "Layout": "RowMajor"},
        }
        self.check(
            "matrix_operations",
            {"In": buffer("Half", flat(a)), "Outer": floats([0] * 256)},
            {"Out": floats(out), "Plain": floats(flat(product(transposed(ys), a)))},
            resources={"Plain": None},
            Steps=[{"Dispatch": None}, {"ConvertLayout": conversion}],
        )

    def test_arrays_of_matrices(self):
        a = self.SQUARE
        first = [2 * value for value in flat(product(a, transposed(a)))]
        second = [1 + sum(row) for row in a for _ in row]
        copy = [x + y for x, y in zip(second, flat(a))]
        gap = [POISON] * 16
        self.check(
            "matrix_arrays",
            {"Constants": words([3]), "In": floats(flat(a))},
            {"Out": floats(first + gap + second + gap + copy)},
        )

    def test_the_operands_of_the_main_dialect(self):
        xs = [[id, 1, 0, -2] for id in range(4)]
        sums = [
            POISON + sum(dot(row, x) + x[3 - i] for x in xs) for i, row in enumerate(self.SQUARE)
        ]
        shared = [32 + i + value for i, value in enumerate(flat(transposed(self.SQUARE)))]
        self.check("dialects", {"In": floats(flat(self.SQUARE))}, {"Out": floats(shared + sums)})

    def test_an_option_selects_the_group_shared_rules(self):
        converted = [start + i for start in (64, 80) for i in range(8)]
        reinterpreted = flat([start + i, 0] for start in (32, 40) for i in range(4))
        for rules, expected in [("preview", converted), ("current", reinterpreted)]:
            outputs = {"Out": buffer("UInt16", expected)}
            self.check("group_shared_rules", {}, outputs, "--group-shared-rules", rules)
            self.assertRegex(self.output.lower(), f"note: .*{rules}")
