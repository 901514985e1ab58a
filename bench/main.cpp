// Times dispatches on the CPU device beside lavapipe and OpenBLAS. An argument picks the
// comparisons whose name contains it.

#include <cblas.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "devices/open.h"
#include "support/error.h"
#include "support/random.h"
#include "workloads.h"

namespace tilecheck::bench {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;
using Timer = std::function<Milliseconds()>;

constexpr unsigned kThreads = 2;
constexpr std::uint32_t kLavapipeWaveSize = 8;

Timer on_device(const std::string& name, unsigned threads, Workload workload) {
  const std::shared_ptr<job::Device> device = devices::open_device({name, threads});
  // The first run, which compiles the pipeline, is the one that is verified.
  if (!workload.is_right(device->run(workload.job).buffers.back().bytes)) {
    throw std::runtime_error(fmt::format("{} gave a wrong result", name));
  }
  return [device, job = std::move(workload.job)] { return device->run(job).dispatch_time; };
}

Timer on_cpu(Workload workload) {
  return on_device("cpu", kThreads, std::move(workload));
}

Timer on_lavapipe(Workload workload) {
  for (const job::DeviceInfo& driver : devices::list_drivers()) {
    if (driver.description.find("llvmpipe") == std::string::npos) continue;
    return on_device(driver.name, kThreads, std::move(workload));
  }
  throw Unavailable("lavapipe was not found");
}

// A square product with the same number of operations, the shape at which OpenBLAS does best.
Timer on_openblas(double multiply_adds) {
  const auto side = static_cast<blasint>(std::lround(std::cbrt(multiply_adds)));
  const std::size_t count = static_cast<std::size_t>(side) * side;
  std::vector<float> data(3 * count);
  Random random(1);
  for (float& value : data) value = static_cast<float>(random.fraction());
  return [=]() mutable {
    const auto start = std::chrono::steady_clock::now();
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, side, side, side, 1, data.data(), side,
                &data[count], side, 0, &data[2 * count], side);
    return Milliseconds(std::chrono::steady_clock::now() - start);
  };
}

// The two take turns, so that a slow spell of the machine falls on both.
std::array<double, 2> medians(const std::array<Timer, 2>& timers) {
  constexpr int kTurns = 3;
  constexpr int kRunsPerTurn = 5;
  std::array<std::vector<double>, 2> times;
  for (int turn = 0; turn < 2 * kTurns; ++turn) {
    // OpenBLAS's threads spin for a while after a call.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    timers[turn % 2]();
    for (int run = 0; run < kRunsPerTurn; ++run) {
      times[turn % 2].push_back(timers[turn % 2]().count());
    }
  }
  for (std::vector<double>& series : times) std::ranges::sort(series);
  return {times[0][times[0].size() / 2], times[1][times[1].size() / 2]};
}

struct Comparison {
  std::string_view name;
  double most;  // The target for the first time over the second.
  std::array<Timer, 2> (*timers)();
  bool needs_gpu = false;  // It then runs only when it is picked.
};

template <Workload (*kWorkload)()>
std::array<Timer, 2> against_openblas() {
  const Workload workload = kWorkload();
  return {on_cpu(workload), on_openblas(workload.multiply_adds)};
}

constexpr Comparison kComparisons[] = {
    {"gemm_1024 / OpenBLAS", 2.5, against_openblas<wave_product>},
    {"gemm_1024 / lavapipe", 1 / 6.0,
     [] {
       return std::array{on_cpu(wave_product()),
                         on_lavapipe(wave_product_kernel(kLavapipeWaveSize))};
     }},
    {"mlp_64 / OpenBLAS", 2.5, against_openblas<network>},
    {"gemm_i8 / OpenBLAS", 2.5, against_openblas<integer_product>},
    {"gemm_staged / OpenBLAS", 4, against_openblas<staged_product>},
    {"reduction / lavapipe", 3,
     [] { return std::array{on_cpu(reduction(32)), on_lavapipe(reduction(kLavapipeWaveSize))}; }},
    {"gemm_1024, 2 threads / 1", 1 / 1.8,
     [] { return std::array{on_cpu(wave_product()), on_device("cpu", 1, wave_product())}; }},
    {"gemm_1024 on a GPU, DXIL / GLSL", 1.3,
     [] {
       return std::array{on_device("vulkan", 1, wave_product()),
                         on_device("vulkan", 1, wave_product_glsl())};
     },
     true},
};

}  // namespace
}  // namespace tilecheck::bench

int main(int argc, char** argv) try {
  using namespace tilecheck::bench;
  openblas_set_num_threads(kThreads);
  fmt::print("{} threads; {}\n", kThreads, openblas_get_config());
  fmt::print("{:<34}{:>10}{:>10}{:>8}{:>9}\n", "Dispatch (median)", "ms", "ms", "Ratio", "At most");
  for (const auto& [name, most, timers, needs_gpu] : kComparisons) {
    if (argc > 1 ? name.find(argv[1]) == std::string_view::npos : needs_gpu) continue;
    const auto [first, second] = medians(timers());
    fmt::print("{:<34}{:>10.4g}{:>10.4g}{:>8.3f}{:>9.3f}{}\n", name, first, second, first / second,
               most, first / second <= most ? "" : "  missed");
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
