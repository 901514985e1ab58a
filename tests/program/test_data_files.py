"""DataFile: NumPy's files, raw bytes, and files that are neither. NumPy itself is not needed."""

import gzip
import itertools
import random
import struct
import zipfile
from unittest import mock

from test_exec import PipelineTest, copying

SIX = (1, 2, -3, 4, 0.5, 6)


def npy(dtype, shape, data, fortran=False, version=1, header=None):
    header = header or repr({"descr": dtype, "fortran_order": fortran, "shape": shape}) + "\n"
    text = header.encode()
    length = struct.pack("<H" if version == 1 else "<I", len(text))
    return b"\x93NUMPY" + bytes([version, 0]) + length + text + data


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def halves(*values):
    return struct.pack(f"<{len(values)}e", *values)


def vector(*values):
    return npy("<f4", (len(values),), floats(*values))


class DataFiles(PipelineTest):
    def source(self, content, format, name, keys):
        if content is not None:
            (self.folder / name).write_bytes(content)
        return f"Format: {format}, DataFile: {name}{keys}"

    def gives(self, content, format, expected, name="a.npy", keys=""):
        with self.subTest(name=name, format=format, start=content and content[:70]):
            source = self.source(content, format, name, keys)
            self.assertEqual(self.copied(source, len(expected)), expected)

    def fails(self, content, format, cause, name="a.npy", keys=""):
        self.refused(copying(self.source(content, format, name, keys)), "p.yaml:3:", name, cause)

    def archive(self, members, method=zipfile.ZIP_STORED):
        with zipfile.ZipFile(self.folder / "a.npz", "w", method) as archive:
            for name, content in members.items():
                with archive.open(name, "w", force_zip64=True) as member:  # As NumPy does.
                    member.write(content)
        return (self.folder / "a.npz").read_bytes()

    def test_every_type_in_either_byte_order(self):
        types = {"i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q", "u8": "Q"}
        for (dtype, code), order in itertools.product({**types, "f2": "e", "f4": "f", "f8": "d"}.items(), "<>"):
            self.gives(npy(order + dtype, (2,), struct.pack(f"{order}2{code}", 3, 100)), "Float32", floats(3, 100))
        self.gives(npy("|b1", (2,), b"\1\0"), "Bool", struct.pack("2I", 1, 0))
        self.gives(npy("|b1", (2,), b"\1\0"), "Float16", halves(1, 0))
        self.gives(npy(">c8", (3,), struct.pack(">6f", *SIX)), "Half", halves(*SIX))
        # By way of a double it would fall on the tie, and go down.
        self.gives(npy("<i8", (1,), struct.pack("q", 2**60 + 2**36 + 1)), "Float32", floats(2**60 + 2**37))

    def test_every_header(self):
        for version in (1, 2, 3):
            self.gives(npy("<f4", (), floats(7), version=version), "Float32", floats(7))
        for header in (
            '{"shape":(2,3),"fortran_order":False,"descr":"<f4"}',
            "{u'descr': u'<f4', u'fortran_order': False, u'shape': (2L, 3L), }",
            "{'descr': '<f4', 'fortran_order': True, 'shape': (1, 6), }" + " " * 70000,
        ):
            self.gives(npy(None, None, floats(*SIX), version=2, header=header), "Float32", floats(*SIX))
        for name in ("A.NPY", "a.bin", "a"):
            self.gives(vector(*SIX), "Half", halves(*SIX), name)

    def test_fortran_order(self):
        stored = [i * 12 + j * 4 + k for k in range(4) for j in range(3) for i in range(2)]
        array = npy(">i2", (2, 3, 1, 4), struct.pack(">24h", *stored), fortran=True)
        self.gives(array, "Float32", floats(*range(24)))
        self.gives(array, "Int16", struct.pack("24h", *range(24)))
        wrong = npy("<i2", (2, 3), struct.pack("6h", 0, 300, 0, 0, 0, 0), fortran=True)
        self.fails(wrong, "Int8", "element 3 of it is 300")

    def test_a_file_of_several_chunks_is_split_among_an_array_of_buffers(self):
        data = random.Random(1).randbytes(3 << 19)
        columns = b"".join(data[column::3] for column in range(3))
        (self.folder / "c.bin").write_bytes(data)
        self.archive({"f.npy": npy("|u1", (1 << 19, 3), columns, fortran=True)}, zipfile.ZIP_DEFLATED)
        heap = "{ Name: C, Kind: ByteAddressBuffer, HeapIndex: 0 }"
        rest = (
            "  - { Name: C, Format: Hex8, ArraySize: 4, DataFile: c.bin }\n"
            "  - { Name: F, Format: Hex8, ArraySize: 4, DataFile: a.npz }\n"
            f"DescriptorSets: [{{ Resources: [{{ Name: In }}, {{ Name: Out }}, {heap}] }}]\n"
            "Results:\n" + "  - { Result: Same, Rule: BufferExact, Actual: C, Expected: F }\n" * 2
        )
        text = copying("Format: Hex32, Data: [1]", rest=rest)
        self.assertIn("2 passed", self.exec(text).stdout)
        (self.folder / "c.bin").write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
        self.assertIn("C[3][393215]", self.exec(text, code=1).stdout)

    def test_records(self):
        alike = [("größe", "<f4"), (("title", "it's"), [("xy", "<f4", (2,))])]
        self.gives(npy(alike, (2,), floats(*SIX), version=3), "Half", halves(*SIX))
        data = struct.pack("fH2x", 1.5, 7) * 2
        unlike = npy([("x", "<f4"), ("id", "<u2"), ("", "|V2")], (2,), data)
        self.gives(unlike, "Hex32", data)
        self.fails(unlike, "Float32", "not all of one type")
        self.fails(npy([("x", ">f4"), ("id", ">u4")], (2,), data), "Hex32", "big-endian")

    def test_bits_or_numbers(self):
        bits = halves(1, -2)
        for dtype in ("<u2", "<i2", "<f2"):
            self.gives(npy(dtype, (2,), bits), "Float16", bits)
        self.gives(vector(1, -2), "Float16", bits)
        self.gives(npy("<u2", (2,), struct.pack("2H", 1, 2)), "Half", halves(1, 2))
        for dtype, format in (("<u2", "BFloat16"), ("<V2", "BFloat16"), ("<f2", "Hex16")):
            self.gives(npy(dtype, (2,), bits), format, bits)
        self.fails(npy("<i4", (1,), bytes(4)), "Float16", "numbers or bit patterns")
        self.fails(npy("<i2", (2,), bits), "BFloat16", "numbers or bit patterns")
        self.fails(npy("<V2", (2,), bits), "Half", "bfloat16")
        self.fails(npy("<u4", (1,), struct.pack("I", 2)), "Bool", "does not fit Bool")

    def test_one_fp8_type_is_not_read_as_the_other(self):
        e5m2, e4m3 = bytes([0x3C, 0xC0, 0x3E, 0]), bytes([0x38, 0xC0, 0x3C, 0])  # 1, -2, 1.5, 0
        self.gives(npy("<f1", (4,), e5m2), "Float8E5M2", e5m2)
        self.gives(npy("<f1", (4,), e5m2), "Float8E4M3FN", e4m3)
        self.gives(npy("<f1", (4,), e5m2), "Float32", floats(1, -2, 1.5, 0))
        self.gives(npy("<V1", (4,), e4m3), "Float8E4M3FN", e4m3)
        self.gives(npy("|u1", (4,), e5m2), "Float8E5M2", e5m2)
        self.fails(npy("<V1", (4,), e4m3), "Float8E5M2", "float8_e4m3fn")

    def test_archives(self):
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            self.gives(self.archive({"arr_0.npy": vector(*SIX)}, method), "Half", halves(*SIX), "A.NPZ")
        with mock.patch.object(zipfile, "ZIP64_LIMIT", 1):  # As in an archive of over 2 GiB.
            both = self.archive({"w.npy": vector(1), "In.npy": vector(2)})
        self.assertIn(b"PK\6\6", both)
        self.gives(both, "Float32", floats(2), "a.npz")
        self.gives(both, "Float32", floats(1), "a.npz", ", DataArray: w")
        self.fails(both, "Float32", "unknown array 'v'; did you mean w", "a.npz", ", DataArray: v")
        self.fails(self.archive({"w.npy": vector(1), "b.npy": vector(2)}), "Float32", "DataArray", "a.npz")
        self.fails(vector(1), "Float32", "DataArray", keys=", DataArray: w")
        self.fails(both[:-30], "Float32", "cut short", "a.npz")
        self.fails(both.replace(floats(2), floats(3)), "Float32", "checksum", "a.npz")
        self.fails(self.archive({"w.npy": vector(1)}, zipfile.ZIP_BZIP2), "Float32", "compressed", "a.npz")
        self.fails(self.archive({"model/data.pkl": b"."}), "Hex8", "no NumPy array", "pytorch_model.bin")

    def test_damage_is_refused_or_harmless(self):
        whole = self.archive({"w.npy": vector(*SIX)}, zipfile.ZIP_DEFLATED)
        chance = random.Random(1)
        for _ in range(30):
            damaged = bytearray(whole)
            damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
            text = copying(self.source(damaged, "Float32", "a.npz", ""), "Format: Float32, FillSize: 24")
            done = self.exec(text, code=None)
            said = (done.returncode, "cannot use a.npz" in done.stderr, "[ 1, 2, -3, 4, 0.5, 6 ]" in done.stdout)
            self.assertIn(said, [(0, False, True), (2, True, False)], done.stderr)

    def test_bad_arrays(self):
        for content, cause in (
            (b"1,2,3,4,5,6,7,8", "not a .npy file"),
            (vector(1)[:20], "cut short"),
            (npy("<i4", (3,), bytes(8)), "promises 12 bytes"),
            (npy("|O", (1,), bytes(8)), "Python objects"),
            (npy("<U2", (1,), bytes(8)), "text"),
            (npy("<M8[s]", (1,), bytes(8)), "dates"),
            (npy("<f16", (1,), bytes(16)), "long doubles"),
            (npy("<i4", (2**40,), b""), "limit"),
            (npy("<i4", (1,), bytes(4), version=4), "version 4"),
            (npy(None, None, b"", header="{'descr': " + "[" * 60000), "malformed"),
            (npy("<i4", (2,), struct.pack("2i", 1, 300)), "element 1 of"),
        ):
            self.fails(content, "Int8", cause)
        self.fails(None, "Int8", "No such file", "absent.bin")

    def test_what_is_plainly_something_else_is_refused_by_name(self):
        for name, content, what in (
            ("a.csv", b"1234", "CSV"),
            ("A.CSV", b"1,5;2,5\r\n", "CSV"),
            ("a.bin", b"1.5e+00 -2\n" * 1000, "CSV"),
            ("a.dat", "größe;weight\r\n1;2\r\n3;4\r\n".encode("cp1252"), "CSV"),
            ("a", "\ufeff1\t2\r\n".encode("utf-16-le"), "CSV"),
            ("a.npy", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
            ("a.bin", b"\x89PNG\r\n\x1a\n", "PNG"),
            ("a.npy.gz", gzip.compress(vector(1)), "gzip"),
            ("a.dat", "重み,値\n１,２\n".encode(), "CSV"),
            ("a.bin", b"", "empty"),
            ("a.dat", b"\x80\x02cnumpy.core.multiarray\n_reconstruct\n", "pickle"),
            ("a.safetensors", bytes(8), "safetensors"),
        ):
            self.fails(content, "Hex8", what, name)

    def test_raw_bytes(self):
        for name, content in (("a.bin", halves(*SIX)), ("a.bin", b"2\nd<"), ("a", b"abcd"), ("a.RAW", b"1,2\n")):
            self.gives(content, "Half", content, name)
