#include "devices/d3d12/dialect.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "caps/applicability.h"
#include "caps/rules.h"
#include "support/error.h"

namespace tilecheck::d3d12 {
namespace {

using program::ResourceClass;

// The DXIL of the shaders in probes/, and of two of examples/.
#include "dialect_probes.inc"

// In F16. The value is not 1, which a sign operand would give if it were taken for the value.
constexpr std::uint16_t kThree = 0x4200;
constexpr std::uint16_t kInfinity = 0x7C00;
constexpr std::size_t kProbeBufferBytes = 2048;

struct Form {
  DialectSet dialects;
  ByteSpan dxil;
};

// A shader that copies or adds an F16 value from t0 to u0, when all its other inputs are zero.
struct Probe {
  std::string_view operation;
  std::vector<caps::Query> requirements;
  std::array<Form, 2> forms;
  std::uint32_t inputs = 1;  // Registers from t0 on.
  std::size_t read_at = 0;
  std::size_t written_at = 0;

  // Null unless one form suits all these dialects.
  const Form* form_in(DialectSet dialects) const {
    for (const Form& form : forms) {
      if ((form.dialects & dialects) == dialects) return &form;
    }
    return nullptr;
  }
};

// The driver chooses the wave size of these probes, so it must have their tile at every size.
std::vector<caps::Query> with_tile(std::vector<caps::Query> queries,
                                   const caps::Capabilities& capabilities) {
  constexpr MatrixType kTile{
      ComponentType::F16, {16, 16}, MatrixUse::Accumulator, MatrixScope::Wave};
  constexpr std::uint32_t kThreads = 128;
  for (const std::uint32_t wave : caps::wave_sizes_of(capabilities.limits())) {
    queries.emplace_back(caps::ConstructionQuery{kTile, wave, kThreads});
  }
  return queries;
}

// One for each change between dialects, if the device supports it. Only one dialect has the new
// opcodes, so the first probe is all that it needs. The previews need no group-shared probe.
std::vector<Probe> probes_for(const caps::Capabilities& capabilities) try {
  using enum ComponentType;
  using enum Dialect;
  using caps::Destination;
  const auto from = DialectSet::from;
  std::vector<Probe> probes = {
      {"Multiply",
       {caps::VectorMatrixQuery{F16, F16, std::nullopt, F16}},
       {{{from(Preview, Signed), k_multiply}, {{Renumbered}, k_multiply_renumbered}}}},
      {"MultiplyAdd",
       {caps::VectorMatrixQuery{F16, F16, F16, F16}},
       {{{{Preview}, k_preview_mlp_f16}, {from(Main, Signed), k_legal_mlp_f16}}},
       2,
       1664},
      {"InterlockedAccumulate of a vector",
       {caps::AccumulateStoreQuery{F16, Destination::Buffer, MatrixScope::Thread}},
       {{{{Preview}, k_preview_contention_vector_f16},
         {from(Main, Signed), k_legal_contention_vector_f16}}},
       1,
       0,
       64},
      {"InterlockedAccumulate in group-shared memory",
       with_tile({caps::AccumulateStoreQuery{F16, Destination::GroupShared}}, capabilities),
       {{{{Main}, k_accumulate}, {from(Bitwise, Signed), k_accumulate_bitwise}}}},
      {"Splat",
       with_tile({}, capabilities),
       {{{from(Preview, Bitwise), k_splat}, {{Signed}, k_splat_signed}}}}};
  const auto granted = [&](const caps::Query& query) {
    return caps::applicability({query}, capabilities).verdict == caps::Verdict::Execute;
  };
  std::erase_if(probes, [&](const Probe& probe) {
    return !std::all_of(probe.requirements.begin(), probe.requirements.end(), granted);
  });
  return probes;
} catch (const caps::QueryFailure&) {
  // The cases will show it.
  return {};
}

job::Job job_for(const Probe& probe, const Form& form) {
  const auto shader = std::make_shared<job::Shader>();
  shader->dxil.assign(form.dxil.begin(), form.dxil.end());
  job::Job job;
  job::Dispatch dispatch{shader};
  const auto bind = [&](const program::Register& place) {
    shader->program.resources.push_back({.first = place});
    const job::Buffer buffer{"probe", Bytes(kProbeBufferBytes)};
    dispatch.bindings.push_back({place, {append<job::BufferId>(job.buffers, buffer)}});
  };
  for (std::uint32_t number = 0; number < probe.inputs; ++number) {
    bind({ResourceClass::Srv, 0, number});
  }
  bind({ResourceClass::Uav});
  write_unaligned(&job.buffers.front().bytes[probe.read_at], kThree);
  job.steps = {std::move(dispatch)};
  return job;
}

// The value need only arrive, once or more. Whether a sum is right is for the cases to say.
bool understands(job::Device& device, const Probe& probe, const Form& form) try {
  const Bytes output = device.run(job_for(probe, form)).buffers.back().bytes;
  const auto bits = read_unaligned<std::uint16_t>(&output[probe.written_at]);
  return bits >= kThree && bits < kInfinity;
} catch (const job::Declined&) {
  return false;
} catch (const job::DeviceFailure&) {
  return false;
} catch (const job::DeviceLost&) {
  return false;
}

// Gives a driver each form at most once.
class Prober {
 public:
  Prober(std::unique_ptr<job::Device> device, const OpenDevice& reopen)
      : device_(std::move(device)), reopen_(reopen), probes_(probes_for(device_->capabilities())) {}

  const Probe* first_misunderstood(DialectSet dialects) {
    for (const Probe& probe : probes_) {
      const Form* const form = probe.form_in(dialects);
      if (form != nullptr && !runs(probe, *form)) return &probe;
    }
    return nullptr;
  }

  // One in which the driver runs this probe, and all the others.
  std::optional<Dialect> dialect_that_runs(const Probe& probe) {
    for (const Dialect dialect : kDialects) {
      const Form* const form = probe.form_in({dialect});
      if (form != nullptr && runs(probe, *form) && first_misunderstood({dialect}) == nullptr) {
        return dialect;
      }
    }
    return std::nullopt;
  }

  std::unique_ptr<job::Device> take_device() { return device_ ? std::move(device_) : reopen_(); }

 private:
  bool runs(const Probe& probe, const Form& form) {
    if (const auto known = outcomes_.find(&form); known != outcomes_.end()) return known->second;
    std::unique_ptr<job::Device> device = take_device();
    const bool understood = understands(*device, probe, form);
    // A failure may have removed the device, and the runtime makes no other while that one is held.
    if (understood) device_ = std::move(device);
    return outcomes_[&form] = understood;
  }

  std::unique_ptr<job::Device> device_;  // Null after a failure.
  const OpenDevice& reopen_;
  std::vector<Probe> probes_;
  std::map<const Form*, bool> outcomes_;
};

// "main", or "preview or main"
std::string names_of(DialectSet dialects) {
  std::string names;
  for (const Dialect dialect : kDialects) {
    if (dialects.contains(dialect)) names.append(names.empty() ? "" : " or ").append(name(dialect));
  }
  return names;
}

std::string_view compiler_of(Dialect dialect) {
  switch (dialect) {
    case Dialect::Preview: return "DXC v1.10.2605.24 or .37";
    case Dialect::Renumbered:
      return "a DXC whose linear algebra opcodes are no longer experimental";
    default: return "a build of DXC's main branch that has that dialect";
  }
}

}  // namespace

void require_shader_model(const job::DeviceInfo& info) {
  const std::string& model = info.details.at("shader_model");
  if (model == "6.10") return;
  const bool experimental = info.details.at("experimental_shader_models") == "enabled";
  throw Unavailable(fmt::format(
      "{} ({}) has Shader Model {}, and linear algebra needs 6.10; {}", info.name, info.description,
      model,
      experimental ? "name a preview SDK with --agility-sdk, and use a preview driver or --warp"
                   : "turn on Developer Mode, which experimental shader models need"));
}

std::unique_ptr<job::Device> check_dialect(std::unique_ptr<job::Device> device, DialectSet wanted,
                                           const OpenDevice& reopen) {
  const job::DeviceInfo info = device->info();
  Prober prober(std::move(device), reopen);
  const Probe* const failed = prober.first_misunderstood(wanted);
  const auto taken = failed != nullptr ? prober.dialect_that_runs(*failed) : std::nullopt;
  // A driver that fails in every dialect has a fault, which the cases will show.
  if (!taken) return prober.take_device();
  throw Unavailable(fmt::format(
      "dialect mismatch: {} ({}) runs {} in DXC's {} dialect, but not in the {} dialect that it "
      "was to be given; compile with {}, or go on with --skip-dialect-check",
      info.name, info.description, failed->operation, name(*taken), names_of(wanted),
      compiler_of(*taken)));
}

}  // namespace tilecheck::d3d12
