#pragma once

namespace tilecheck::cases {

// What a device's answers let it do to the products of one shader.
struct Allowances {
  bool emulated_inputs = false;
  bool emulated_outputs = false;
  bool open_sums = false;  // See caps::leaves_sums_open.

  bool operator==(const Allowances&) const = default;
};

}  // namespace tilecheck::cases
