#include <cblas.h>

#include <algorithm>
#include <cmath>

#include "support/random.h"
#include "workloads.h"

namespace tilecheck::bench {
namespace {

constexpr std::uint32_t kWidth = 64;
constexpr std::uint32_t kLayers = 4;
constexpr std::uint32_t kThreads = 4096 * 64;

float as_half(float value) {
  return static_cast<float>(static_cast<_Float16>(value));
}

std::vector<float> random_halves(std::size_t count, double limit, std::uint64_t seed) {
  Random random(seed);
  std::vector<float> values(count);
  for (float& value : values)
    value = as_half(static_cast<float>((2 * random.fraction() - 1) * limit));
  return values;
}

std::vector<float> infer(const std::vector<float>& weights, std::vector<float> values) {
  std::vector<float> sums(values.size());
  for (std::size_t layer = 0; layer < kLayers; ++layer) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, kThreads, kWidth, kWidth, 1, values.data(),
                kWidth, &weights[layer * kWidth * kWidth], kWidth, 0, sums.data(), kWidth);
    const float* const biases = &weights[(kLayers * kWidth + layer) * kWidth];
    for (std::size_t i = 0; i < sums.size(); ++i) {
      values[i] = std::max(as_half(sums[i] + biases[i % kWidth]), 0.0F);
    }
  }
  return values;
}

}  // namespace

Workload network() {
  // These weights keep the activations near 1.
  const std::vector<float> weights = random_halves(kLayers * kWidth * (kWidth + 1), 0.3, 1);
  const std::vector<float> inputs = random_halves(std::size_t{kThreads} * kWidth, 1, 2);
  const auto is_right = [expected = infer(weights, inputs)](const Bytes& output) {
    // OpenBLAS sums in another order, so any layer may round to the neighbouring F16 value.
    constexpr float kTolerance = 0x1p-7F;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const auto actual = static_cast<float>(read_unaligned<_Float16>(&output[2 * i]));
      if (!(std::abs(actual - expected[i]) <= kTolerance)) return false;
    }
    return true;
  };
  return {
      .job = make_job(dxil_shader("examples/bench/mlp_64.dxil"), {kThreads / 64, 1, 1}, {},
                      {bytes_as<_Float16>(weights), bytes_as<_Float16>(inputs)}, 2 * inputs.size()),
      .is_right = is_right,
      .multiply_adds = double{kThreads} * kLayers * kWidth * kWidth};
}

}  // namespace tilecheck::bench
