#include "devices/cpu/numeric/tuned.h"

// Takes the place of tuned.cpp in a build without Highway.
namespace tilecheck::cpu {

std::vector<TunedKernels> tuned_kernels() {
  return {};
}

}  // namespace tilecheck::cpu
