"""The Windows build. scripts/test-windows makes it, and runs these tests."""

from harness import ProgramTest, with_status

CASE = "seed.matvec.f32_to_i8.native"


class Windows(ProgramTest):
    launcher = ["wine"]

    def test_the_seeds_pass_in_worker_processes(self):
        results = self.run_cases("seed.*", "--jobs", 2)
        self.assertEqual(with_status(results, "pass"), set(self.tilecheck("list", "seed.*").stdout.split()))
        self.assertIn(CASE, results)

    def test_a_planted_fault_fails(self):
        said = self.tilecheck("run", CASE, "--fault", "vector-read-as-packed", code=1).stdout
        self.assertIn("-372", said)

    def test_a_crash_and_a_hang_cost_only_their_worker(self):
        product = "multiply.wave.f16_f16_f32.8x8x8.new.row_row_row"
        for fault, status in [("crash-on-multiply", "crash"), ("hang-on-multiply", "timeout")]:
            results = self.run_cases(CASE, product, "--fault", fault, "--timeout", 5, code=1)
            self.assertEqual((results[CASE]["status"], results[product]["status"]), ("pass", status))

    def test_dxc_on_the_cpu_device_needs_the_dxil_reader(self):
        self.assertIn("needs the DXIL reader", self.tilecheck("run", CASE, "--compiler", "dxc", code=3).stderr)

    def test_direct3d_12_without_an_adapter(self):
        said = self.tilecheck("caps", "--device", "d3d12", code=3).stderr
        self.assertRegex(said, r"\Atilecheck: .*Direct3D 12.*\n\Z")
