"""exec gives the same bytes at any --jobs, also when groups meet in atomics."""

import struct

from test_exec import HEAD, SHADERS, PipelineTest

GROUPS = 400


def pipeline(size):
    return (
        f"{HEAD}DispatchParameters: {{ DispatchGroupCount: [{GROUPS}, 1, 1] }}\n"
        f"Buffers: [{{ Name: Out, Format: Hex32, FillSize: {size} }}]\n"
        "DescriptorSets: [{ Resources: [{ Name: Out }] }]\n"
    )


class Jobs(PipelineTest):
    def bytes_of(self, entry, size, *args):
        shader = SHADERS / "pipeline" / f"order.{entry}.dxil"
        self.exec(pipeline(size), *args, "--save", "out", "--save-as", "raw", shader=shader)
        return (self.folder / "out" / "Out.bin").read_bytes()

    def agreed(self, entry, size):
        alone = self.bytes_of(entry, size, "--jobs", 1)
        for jobs in (2, 3, 16):
            self.assertTrue(self.bytes_of(entry, size, "--jobs", jobs) == alone, f"--jobs {jobs}")
        self.assertNotEqual(self.bytes_of(entry, size, "--seed", 2), alone)
        return alone

    def test_sums_of_floats(self):
        self.assertEqual(struct.unpack_from("f", self.agreed("sums", 384), 12), (GROUPS * 64,))

    def test_atomics_whose_results_are_unused(self):
        self.assertEqual(struct.unpack_from("6I", self.agreed("words", 1048), 1024), (15,) * 6)

    def test_atomics_whose_results_are_used(self):
        threads = GROUPS * 96
        count, *served = struct.unpack(f"{threads + 1}I", self.agreed("tickets", 4 + 4 * threads))
        self.assertEqual(count, threads)
        self.assertTrue(sorted(served) == list(range(threads)))

    def test_a_group_s_error_ends_those_that_wait_for_it(self):
        shader = SHADERS / "pipeline" / "order.stray.dxil"
        done = self.exec(pipeline(4), "--jobs", 8, shader=shader, code=2)
        self.assertIn("ResourceDescriptorHeap[50]", done.stderr)
