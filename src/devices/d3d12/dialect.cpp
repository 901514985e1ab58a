#include "devices/d3d12/dialect.h"

#include <fmt/core.h>

#include "caps/applicability.h"
#include "support/error.h"

namespace tilecheck::d3d12 {
namespace {

using program::ResourceClass;

// The DXIL of two shaders of examples/, which has them in both dialects.
#include "dialect_probes.inc"

constexpr std::uint16_t kHalfOne = 0x3C00;
constexpr std::size_t kProbeBufferBytes = 2048;

// A shader that copies or adds eight F16 values from t0 to u0, when all its other inputs are zero.
struct Probe {
  std::string_view operation;
  caps::Query requirement;
  ByteSpan main_dxil;
  ByteSpan preview_dxil;
  std::uint32_t inputs;  // Registers from t0 on.
  std::size_t read_at;
  std::size_t written_at;
};

std::vector<Probe> probes_for(const caps::Capabilities& capabilities) {
  using enum ComponentType;
  std::vector<Probe> probes = {
      {"MultiplyAdd", caps::VectorMatrixQuery{F16, F16, F16, F16}, k_legal_mlp_f16,
       k_preview_mlp_f16, 2, 1664, 0},
      {"InterlockedAccumulate of a vector",
       caps::AccumulateStoreQuery{F16, caps::Destination::Buffer, MatrixScope::Thread},
       k_legal_contention_vector_f16, k_preview_contention_vector_f16, 1, 0, 64}};
  std::erase_if(probes, [&](const Probe& probe) {
    return caps::applicability({probe.requirement}, capabilities).verdict != caps::Verdict::Execute;
  });
  return probes;
}

job::Job job_for(const Probe& probe, Dialect dialect) {
  const ByteSpan dxil = dialect == Dialect::Main ? probe.main_dxil : probe.preview_dxil;
  const auto shader = std::make_shared<job::Shader>();
  shader->dxil.assign(dxil.begin(), dxil.end());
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
  write_unaligned(&job.buffers.front().bytes[probe.read_at], kHalfOne);
  job.steps = {std::move(dispatch)};
  return job;
}

// The value need only arrive. Whether it is right is for the cases to say.
bool understands(job::Device& device, const Probe& probe, Dialect dialect) try {
  const Bytes output = device.run(job_for(probe, dialect)).buffers.back().bytes;
  return read_unaligned<std::uint16_t>(&output[probe.written_at]) != 0;
} catch (const job::Declined&) {
  return false;
} catch (const job::DeviceFailure&) {
  return false;
} catch (const job::DeviceLost&) {
  return false;
}

const Probe* first_misunderstood(job::Device& device, const std::vector<Probe>& probes,
                                 Dialect dialect) {
  for (const Probe& probe : probes) {
    if (!understands(device, probe, dialect)) return &probe;
  }
  return nullptr;
}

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

}  // namespace

std::unique_ptr<job::Device> check_dialect(std::unique_ptr<job::Device> device, Dialect dialect,
                                           const OpenDevice& reopen) {
  const job::DeviceInfo info = device->info();
  require_shader_model(info);
  const std::vector<Probe> probes = probes_for(device->capabilities());
  const Probe* const failed = first_misunderstood(*device, probes, dialect);
  if (failed == nullptr) return device;

  // A trial may have removed the device, and the runtime makes no other while that one is held.
  device.reset();
  const bool main = dialect == Dialect::Main;
  const Dialect other = main ? Dialect::Preview : Dialect::Main;
  // A driver that fails in both dialects has a fault, which the cases will show.
  const bool mismatch = first_misunderstood(*reopen(), probes, other) == nullptr;
  if (!mismatch) return reopen();
  throw Unavailable(fmt::format(
      "dialect mismatch: {} ({}) runs {} in DXC's {} dialect, but not in the {} dialect that it "
      "was to be given; compile with {}",
      info.name, info.description, failed->operation, name(other), name(dialect),
      main ? "DXC v1.10.2605.24 or .37" : "a build of DXC's main branch"));
}

}  // namespace tilecheck::d3d12
