#include "diagnosis/adders.h"

#include <algorithm>
#include <map>

#include "diagnosis/replay.h"

namespace tilecheck::diagnosis {
namespace {

// For products of every scope: a driver may send more of them to the hardware than were recorded.
std::vector<cpu::MatrixUnit> units_of(const std::string& built_in) {
  using enum cpu::ProductKind;
  const std::vector<cpu::MatrixUnit> own = cpu::load_profile(built_in).choices.matrix_units;
  std::vector<cpu::MatrixUnit> units = own;
  for (const cpu::MatrixUnit& unit : own) {
    units.emplace_back(unit).products = {Wave, ThreadGroup, Vector};
  }
  return units;
}

}  // namespace

std::vector<cpu::MatrixUnit> matrix_units_of(const Group& run, const std::string& description) {
  std::map<std::string, std::size_t> votes;
  for (const Finished& finished : run) ++votes[finished.result->adds_like];
  std::string likeliest = "reference";
  for (const std::string& name : cpu::built_in_profiles()) {
    if (std::ranges::count(cpu::load_profile(name).measured_on, description) != 0) {
      return units_of(name);
    }
    if (votes[name] > votes[likeliest]) likeliest = name;
  }
  return units_of(likeliest);
}

oracle::LegalBytes bytes_to_reproduce(const oracle::ExpectedBuffer& buffer) {
  oracle::LegalBytes legal = legal_bytes(buffer);
  for (const oracle::ExpectedResult& result : buffer.results) {
    const oracle::AcceptableMatrix& matrix = result.alternatives.front();
    oracle::for_each_coordinate(matrix.shape, [&](Coordinate at) {
      // The sign of a zero stays open.
      if (result.alternatives.size() != 1 || matrix.at(at).exact.value_or(0) == 0) return;
      const auto first = static_cast<std::ptrdiff_t>(address(matrix.type, result.placement, at));
      std::fill_n(legal.unique.begin() + first, size_of(matrix.type), true);
    });
  }
  return legal;
}

AdderRecogniser::AdderRecogniser() {
  cpu::Profile profile = cpu::load_profile("reference");
  for (const std::string& name : cpu::built_in_profiles()) {
    profile.name = name;
    profile.choices.matrix_units = units_of(name);
    if (!profile.choices.matrix_units.empty()) profiles_.push_back(profile);
  }
}

std::string AdderRecogniser::recognise(const cases::TestJob& test_job,
                                       std::span<const Bytes> buffers) {
  const std::vector<oracle::Bits> sums = inexact_sums(test_job.expectation, buffers);
  const auto match = std::ranges::find_if(profiles_, [&](const cpu::Profile& profile) {
    const std::optional<Output> output = replay(test_job, profile, {});
    return output && !output->failed_stage &&
           inexact_sums(test_job.expectation, output->buffers) == sums;
  });
  if (match == profiles_.end()) return "";
  std::rotate(profiles_.begin(), match, match + 1);
  return profiles_.front().name;
}

}  // namespace tilecheck::diagnosis
