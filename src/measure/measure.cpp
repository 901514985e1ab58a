#include "measure/measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "caps/rules.h"
#include "devices/cpu/device.h"
#include "measure/fit.h"
#include "support/add_once.h"
#include "support/ids.h"
#include "support/printable.h"
#include "support/random.h"
#include "worker/stage.h"

namespace tilecheck::measure {
namespace {

using cpu::Choices;
using cpu::MatrixUnit;
using cpu::ProductKind;
using Runs = std::vector<Recorder::Run>;

std::string describe(const MatrixUnit* unit) {
  std::string text = "a chain of fused multiply-adds";
  if (unit == nullptr) return text;
  if (const auto& adder = unit->adder) {
    constexpr std::array kModels = {"aligned", "RDNA3", "RDNA4", "rounded"};
    text = fmt::format("{} blocks of {}", kModels.at(index_of(adder->model)), adder->block);
    if (adder->model == cpu::AdderModel::Aligned) {
      text += fmt::format(" with {} bits", adder->alignment_bits);
    }
    if (adder->addend == cpu::AddendEntry::Last) text += ", the addend last";
  }
  if (unit->vector_operand == cpu::VectorOperand::Kept) text += ", the vector kept";
  if (unit->vector_operand == cpu::VectorOperand::Narrowed) text += ", the vector narrowed";
  return text;
}

// Joins the units that differ in nothing but this list.
template <typename List>
void merge(std::vector<MatrixUnit>& units, List MatrixUnit::* list) {
  std::vector<MatrixUnit> merged;
  for (const MatrixUnit& unit : units) {
    const auto alike = std::ranges::find_if(merged, [&](MatrixUnit other) {
      other.*list = unit.*list;
      return other == unit;
    });
    if (alike == merged.end()) {
      merged.push_back(unit);
    } else {
      for (const auto item : unit.*list) add_once((*alike).*list, item);
    }
  }
  units = std::move(merged);
}

class Measurer {
 public:
  Measurer(job::Device& device, cpu::Profile profile, const Options& options)
      : device_(device),
        recorder_(device, Random(options.seed).bits()),
        options_(options),
        probes_(product_probes(device.capabilities())),
        found_{std::move(profile)} {
    const Choices defaults;
    choices().arithmetic = defaults.arithmetic;
    choices().vector_operand = defaults.vector_operand;
    choices().lane_map = defaults.lane_map;
    choices().duplicate_elements = defaults.duplicate_elements;
    choices().matrix_units.clear();
    found_.profile.measured_on.clear();
  }

  Measurement measure() && {
    const bool conversions_fit = fit_conversions();
    chains_ = chains_like(choices());
    for (ProductProbe& probe : probes_) fit(probe);
    std::erase_if(probes_, [](const ProductProbe& probe) { return probe.wave_sizes.empty(); });
    choices() = chains_.front();
    std::size_t unfitted = 0;
    for (const ProductProbe& probe : probes_) unfitted += check(probe) ? 0 : 1;
    tidy_units();
    fit_lane_map();
    found_.fits = conversions_fit && unfitted == 0 && !probes_.empty();
    conclude(unfitted);
    return std::move(found_);
  }

 private:
  Choices& choices() { return found_.profile.choices; }
  void say(std::string line) { found_.lines.push_back(std::move(line)); }

  Runs run_all(const std::vector<cases::Case>& probes) {
    Runs runs;
    for (const cases::Case& probe : probes) {
      if (auto run = recorder_.run(probe)) runs.push_back(std::move(*run));
    }
    return runs;
  }

  Agreement replay(const Runs& runs, const Choices& candidate) const {
    const auto stand_in =
        cpu::make_device({.capabilities = found_.profile.capabilities, .choices = candidate}, {});
    Agreement agreement;
    for (const auto& [test_job, results] : runs) {
      try {
        const auto ours = results_of(test_job, stand_in->run(test_job.job));
        for (std::size_t i = 0; i < ours.size(); ++i) agreement.add(ours[i], results[i]);
      } catch (const job::Declined&) {
        continue;  // A table can say less than the device's answers did.
      }
    }
    return agreement;
  }

  bool fit_conversions() {
    const Runs runs = run_all(conversion_probes(probes_));
    if (runs.empty()) {
      say("Conversions: the device ran none");
      return true;
    }
    for (const Choices& candidate : conversions_like(choices())) {
      const Agreement agreement = replay(runs, candidate);
      if (agreement.different != 0) continue;
      choices() = candidate;
      const auto direction = [&](ComponentType to) {
        return candidate.arithmetic.rounding_to(to) == cpu::Rounding::NearestEven
                   ? "to nearest even"
                   : "toward zero";
      };
      say(fmt::format("Conversions: {}, and for BFloat16 {}; {}", direction(ComponentType::F16),
                      direction(ComponentType::BFloat16), verdict(agreement)));
      return true;
    }
    say("Conversions: NOTHING FITS");
    return false;
  }

  Evidence record(const ProductProbe& probe, std::uint32_t wave_size) {
    return {{probe.kind, probe.types, wave_size}, recorder_.record(probe, wave_size)};
  }

  // All products without a unit share one chain. The first that fits them all stays in front.
  bool joins_the_chain(Evidence& evidence) {
    const auto fits_all = [&](const Choices& chain) {
      return fits(evidence, chain) &&
             (&chain == &chains_.front() ||
              std::ranges::all_of(chained_, [&](const Evidence& e) { return fits(e, chain); }));
    };
    const auto chain = std::ranges::find_if(chains_, fits_all);
    if (chain == chains_.end()) return false;
    chains_.erase(chains_.begin(), chain);
    chained_.push_back(std::move(evidence));
    return true;
  }

  // Leaves the probe with the wave sizes at which it ran. Only hardware differs between them.
  void fit(ProductProbe& probe) {
    const InStage stage(Stage::Host, "measuring " + describe(probe));
    for (const std::uint32_t wave_size : std::exchange(probe.wave_sizes, {})) {
      Evidence evidence = record(probe, wave_size);
      if (evidence.recordings.empty()) continue;
      probe.wave_sizes.push_back(wave_size);
      if (joins_the_chain(evidence)) return;
      units_.push_back(fit_unit(evidence, chains_.front()).value_or(unit_of(evidence.use)));
      of_units_.push_back(std::move(evidence));
    }
    if (probe.wave_sizes.empty()) say(describe(probe) + ": the device did not run its probe");
  }

  static std::string verdict(const Agreement& agreement) {
    std::string text = fmt::format("{} of {} results equal",
                                   agreement.results - agreement.different, agreement.results);
    if (agreement.other_nans == 0) return text;
    return text + fmt::format(", but for the bits of {} NaNs", agreement.other_nans);
  }

  // Adders can differ in one result of thousands. So data that refutes a unit goes into a new fit.
  bool refit(Evidence refutation) {
    const MatrixUnit* unit = unit_for(units_, refutation.use);
    if (unit == nullptr || unit->source != cpu::Source::Measured) return false;
    const std::size_t index = unit - units_.data();
    Evidence& evidence = of_units_.at(index);
    evidence.recordings.insert(evidence.recordings.begin(), refutation.recordings.begin(),
                               refutation.recordings.end());
    const std::optional<MatrixUnit> better = fit_unit(evidence, choices());
    if (better) units_[index] = *better;
    return better.has_value();
  }

  // On data that no fit has seen. It ends at the first difference that nothing explains.
  Agreement try_fresh_data(const ProductProbe& probe, std::uint32_t wave_size) {
    Agreement agreement;
    while (agreement.results < options_.fresh_results && agreement.different == 0) {
      Evidence evidence = record(probe, wave_size);
      if (evidence.recordings.empty()) break;
      Choices with_units = choices();
      with_units.matrix_units = units_;
      compare(evidence, with_units, agreement);
      if (agreement.different != 0 && refit(std::move(evidence))) agreement = {};
    }
    return agreement;
  }

  bool check(const ProductProbe& probe) {
    bool fitted = true;
    for (const std::uint32_t wave_size : probe.wave_sizes) {
      const InStage stage(Stage::Host, "checking " + describe(probe));
      const cpu::ProductUse use{probe.kind, probe.types, wave_size};
      const Agreement agreement = try_fresh_data(probe, wave_size);
      const MatrixUnit* unit = unit_for(units_, use);
      const bool holds = agreement.results != 0 && agreement.different == 0 &&
                         (unit == nullptr || unit->source == cpu::Source::Measured);
      const std::string how =
          is_float(use.types.accumulator) || unit != nullptr ? describe(unit) : "exact";
      say(fmt::format("{}, waves of {}: {}; {}", describe(probe), wave_size,
                      holds ? how : "NOTHING FITS", verdict(agreement)));
      if (holds) {
        checked_ += agreement.results;
      } else if (unit == nullptr) {
        units_.push_back(unit_of(use));
      } else {
        units_[unit - units_.data()] = unit_of(use);
      }
      fitted = fitted && holds;
    }
    return fitted;
  }

  void tidy_units() {
    merge(units_, &MatrixUnit::wave_sizes);
    const caps::Limits& limits = found_.profile.capabilities.limits;
    for (MatrixUnit& unit : units_) {
      if (unit.wave_sizes.size() == caps::wave_sizes_of(limits).size()) unit.wave_sizes.clear();
    }
    merge(units_, &MatrixUnit::products);
    for (const auto list : {&MatrixUnit::result, &MatrixUnit::b, &MatrixUnit::a})
      merge(units_, list);
    choices().matrix_units = units_;
  }

  void fit_lane_map() {
    using enum cpu::LaneMap;
    const InStage stage(Stage::Host, "measuring the lane map");
    const Runs of_waves = run_all(lane_probes(probes_, ProductKind::Wave));
    const Runs of_groups = run_all(lane_probes(probes_, ProductKind::ThreadGroup));
    std::string& source = found_.profile.sources.lane_map;
    source = of_waves.empty() ? "Assumed: the device has no Wave matrix to ask."
                              : "Assumed: no lane map gives what GetCoordinate did.";
    Choices candidate = choices();
    for (const auto map :
         {RowBlocks, ColumnBlocks, Interleaved, Scattered, Fragments, TileColumns}) {
      for (const bool duplicates : {false, true}) {
        candidate.lane_map = map;
        candidate.duplicate_elements = duplicates;
        if (of_waves.empty() || replay(of_waves, candidate).different != 0) continue;
        choices() = candidate;
        source = replay(of_groups, candidate).different == 0
                     ? "Measured with GetCoordinate."
                     : "Measured with GetCoordinate at Wave scope. ThreadGroup matrices differ.";
        return say("Lane map: " + source);
      }
    }
    say("Lane map: " + source);
  }

  void conclude(std::size_t unfitted) {
    std::string text = fmt::format("Measured: {} of {} products fit, on {} fresh results.",
                                   probes_.size() - unfitted, probes_.size(), checked_);
    if (probes_.empty()) text = "Assumed: the device ran no product.";
    for (const std::string& detour : recorder_.detours()) {
      text += fmt::format(" Some hold only {}.", detour);
    }
    const job::DeviceInfo info = device_.info();
    cpu::Profile& profile = found_.profile;
    profile.sources.capabilities = printable(fmt::format("Measured through {}.", info.driver));
    profile.sources.arithmetic = text;
    if (unfitted < probes_.size()) profile.measured_on = {printable(info.description)};
    say(text);
  }

  job::Device& device_;
  Recorder recorder_;
  Options options_;
  std::vector<ProductProbe> probes_;
  Measurement found_;
  std::vector<Choices> chains_;
  std::vector<Evidence> chained_;
  std::vector<MatrixUnit> units_;
  std::vector<Evidence> of_units_;
  std::uint64_t checked_ = 0;
};

}  // namespace

Measurement measure(job::Device& device, cpu::Profile profile, const Options& options) {
  return Measurer(device, std::move(profile), options).measure();
}

}  // namespace tilecheck::measure
