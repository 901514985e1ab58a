"""Every built-in profile is a legal device, so no case may fail on it."""

import re

from harness import ProgramTest


class Profiles(ProgramTest):
    def test_each_passes_the_quick_level(self):
        devices = [line.split()[0] for line in self.tilecheck("devices").stdout.splitlines()]
        profiles = [device for device in devices if device.startswith("cpu:")]
        self.assertGreaterEqual(len(profiles), 6)
        for seed, profile in enumerate(profiles, start=1):
            with self.subTest(profile):
                output = self.tilecheck("run", "--device", profile, "--seed", seed).stdout
                tally = re.fullmatch(r"(\d+) passed, 0 failed, \d+ skipped", output.splitlines()[-1])
                self.assertGreater(int(tally[1]), 100)
