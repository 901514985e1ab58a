#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cases/framework/test_job.h"
#include "devices/cpu/matrix_unit.h"
#include "job/device.h"
#include "oracle/product.h"

// Shaders that record what a device computes. They expect nothing.
namespace tilecheck::measure {

// a * b + addend, as the CPU device sees it: a wave's vectors are the columns of `b`, and the
// threads of an outer product take the place of K.
struct Recording {
  oracle::Product operands;
  oracle::Matrix result;
};

// One kind of product that a device advertises.
struct ProductProbe {
  caps::ProductTypes types;
  cpu::ProductKind kind = cpu::ProductKind::Wave;
  ProductShape shape;
  bool is_optimal = false;  // A vector product's matrix must have an optimal layout.
  std::vector<std::uint32_t> wave_sizes;
};

// "Wave F16 x F16 -> F32"
std::string describe(const ProductProbe& probe);

// Products of one type, of two 8-bit types, and of a vector with an 8-bit matrix.
std::vector<ProductProbe> product_probes(const caps::Capabilities& capabilities);

class Recorder {
 public:
  Recorder(job::Device& device, std::uint64_t seed) : device_(device), seed_(seed) {}

  // At least one of each Flavour, always on new data. None if the device cannot run the probe.
  std::vector<Recording> record(const ProductProbe& probe, std::uint32_t wave_size);

  // The job, and the results that it left. None if the device cannot run it.
  struct Run {
    cases::TestJob test_job;
    std::vector<oracle::Matrix> results;
  };
  std::optional<Run> run(const cases::Case& probe, std::optional<std::uint32_t> wave_size = {});

  // How runs had to differ from the usual, such as "if the host converts the layout".
  const std::vector<std::string>& detours() const { return detours_; }

 private:
  job::Device& device_;
  std::uint64_t seed_;
  std::vector<std::string> detours_;
};

std::vector<oracle::Matrix> results_of(const cases::TestJob& test_job,
                                       const job::Execution& execution);

// Conversions between floats, of vectors and of matrices.
std::vector<cases::Case> conversion_probes(const std::vector<ProductProbe>& products);
// What GetCoordinate says in each thread, for the matrices of the products of one kind.
std::vector<cases::Case> lane_probes(const std::vector<ProductProbe>& products,
                                     cpu::ProductKind kind);

}  // namespace tilecheck::measure
