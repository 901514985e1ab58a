#include "devices/d3d12/capabilities.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "spec/limits.h"
#include "support/choices.h"
#include "support/error.h"
#include "support/overloaded.h"

namespace tilecheck::d3d12 {
namespace {

struct KnownRevision {
  std::string_view name;
  std::unique_ptr<Revision> (*make)(const FeatureChannel&);
  std::vector<std::uint32_t> sdk_versions;  // Only those whose headers were read.
};

const std::vector<KnownRevision>& known_revisions() {
  static const std::vector<KnownRevision> kRevisions = {
      {"0.8", make_revision_0_8, {720, 721}},
      {"0.9", make_revision_0_9, {}},
  };
  return kRevisions;
}

std::vector<std::string> revision_names() {
  std::vector<std::string> names;
  for (const KnownRevision& revision : known_revisions()) names.emplace_back(revision.name);
  return names;
}

const KnownRevision* choose_revision(const std::optional<std::string>& named,
                                     std::optional<std::uint32_t> sdk_version) {
  for (const KnownRevision& revision : known_revisions()) {
    const auto& versions = revision.sdk_versions;
    if (named ? *named == revision.name
              : std::find(versions.begin(), versions.end(), sdk_version) != versions.end()) {
      return &revision;
    }
  }
  return nullptr;
}

std::string words(const void* data, std::size_t size) {
  std::string text;
  for (std::size_t at = 0; at < size; at += sizeof(std::uint32_t)) {
    text += fmt::format(" {:x}",
                        read_unaligned<std::uint32_t>(static_cast<const std::uint8_t*>(data) + at));
  }
  return text;
}

// Microsoft's runtime answers a feature that it does not know with the first, and vkd3d-proton with
// the second.
bool is_unknown_feature(HRESULT result) {
  return result == E_INVALIDARG || result == E_NOTIMPL;
}

// Zeros, if the runtime is too old to know the feature.
template <typename Data, typename Id>
Data optional_feature(const FeatureChannel& channel, Id feature) {
  Data data{};
  return SUCCEEDED(channel.send(feature, data)) ? data : Data{};
}

// A runtime refuses to be asked about a model that is newer than itself.
std::uint32_t highest_shader_model(const FeatureChannel& channel) {
  for (std::uint32_t asked = 0x6A; asked >= D3D_SHADER_MODEL_6_0; --asked) {
    std::uint32_t model = asked;
    if (SUCCEEDED(channel.send(D3D12_FEATURE_SHADER_MODEL, model))) return model;
  }
  return D3D_SHADER_MODEL_5_1;
}

std::string model_name(std::uint32_t model) {
  return fmt::format("{}.{}", model >> 4, model & 0xF);
}

struct ShaderFeature {
  std::uint64_t bit;
  std::string_view name;
};

constexpr ShaderFeature kDoubles = {0x1, "double precision"};
constexpr ShaderFeature kWaveOps = {0x4000, "wave operations"};
constexpr ShaderFeature kInt64 = {0x8000, "64-bit integers"};
constexpr ShaderFeature kNative16Bit = {0x40000, "native 16-bit types"};

std::uint64_t missing_features(const FeatureChannel& channel) {
  const auto options =
      optional_feature<D3D12_FEATURE_DATA_D3D12_OPTIONS>(channel, D3D12_FEATURE_D3D12_OPTIONS);
  const auto options1 =
      optional_feature<D3D12_FEATURE_DATA_D3D12_OPTIONS1>(channel, D3D12_FEATURE_D3D12_OPTIONS1);
  const auto options4 =
      optional_feature<D3D12_FEATURE_DATA_D3D12_OPTIONS4>(channel, D3D12_FEATURE_D3D12_OPTIONS4);
  return (options.DoublePrecisionFloatShaderOps ? 0 : kDoubles.bit) |
         (options1.WaveOps ? 0 : kWaveOps.bit) | (options1.Int64ShaderOps ? 0 : kInt64.bit) |
         (options4.Native16BitShaderOpsSupported ? 0 : kNative16Bit.bit);
}

std::uint32_t group_shared_bytes(const FeatureChannel& channel, const OpenedDevice& opened) {
  if (opened.sdk_version != 721U) return kDefaultGroupSharedBytes;
  const auto preview = optional_feature<OptionsPreview721>(channel, Feature::OptionsPreview);
  return std::max(kDefaultGroupSharedBytes, preview.compute_group_shared_bytes);
}

// The first word of a container's part, or 0 if there is no such part.
std::uint32_t first_word_of_part(ByteSpan container, std::string_view code) {
  const auto word = [&](std::uint64_t at) -> std::uint32_t {
    return at + 4 <= container.size() ? read_unaligned<std::uint32_t>(&container[at]) : 0;
  };
  constexpr std::uint64_t kPartCountOffset = 28;
  const std::uint64_t parts = std::min<std::uint64_t>(word(kPartCountOffset), container.size() / 4);
  for (std::uint64_t part = 1; part <= parts; ++part) {
    const std::uint64_t start = word(kPartCountOffset + 4 * part);
    const std::uint32_t found = word(start);
    if (std::memcmp(&found, code.data(), sizeof found) == 0) return word(start + 8);
  }
  return 0;
}

bool has_data_types(const caps::Query& query) {
  const auto all = [](auto... types) { return (data_type(types).has_value() && ...); };
  return std::visit(
      Overloaded{[&](const caps::ConstructionQuery& q) { return all(q.matrix.component); },
                 [&](const caps::VectorMatrixQuery& q) {
                   return all(q.vector, q.matrix, q.bias.value_or(q.result), q.result);
                 },
                 [&](const caps::OuterProductQuery& q) { return all(q.input, q.result); },
                 [&](const caps::AccumulateStoreQuery& q) { return all(q.type); },
                 [&](const auto& q) { return all(q.types.a, q.types.b, q.types.accumulator); }},
      query);
}

}  // namespace

HRESULT FeatureChannel::send(std::uint32_t feature, void* data, std::size_t size) const {
  if (verbose_) fmt::print(stderr, "d3d12: feature {} sent:{}\n", feature, words(data, size));
  // The headers' enumeration does not reach the preview's numbers, but its type holds them.
  const HRESULT result = device_->CheckFeatureSupport(static_cast<D3D12_FEATURE>(feature), data,
                                                      static_cast<UINT>(size));
  if (verbose_) {
    fmt::print(stderr, "d3d12: feature {} gave {}:{}\n", feature, describe_result(result),
               words(data, size));
  }
  return result;
}

void FeatureChannel::require(HRESULT result) {
  if (SUCCEEDED(result)) return;
  throw caps::QueryFailure("CheckFeatureSupport returned " + describe_result(result));
}

void FeatureChannel::log_words(const char* label, const void* data, std::size_t size) const {
  if (verbose_) fmt::print(stderr, "d3d12: {}:{}\n", label, words(data, size));
}

void check_revision_name(const std::string& name) {
  if (choose_revision(name, std::nullopt) != nullptr) return;
  throw InputError(unknown_choice("capability revision", name, revision_names()));
}

DeviceCapabilities::DeviceCapabilities(const OpenedDevice& opened, const Options& options)
    : channel_(opened.device.Get(), options.verbose),
      experimental_(opened.experimental),
      shader_model_(highest_shader_model(channel_)),
      group_shared_bytes_(group_shared_bytes(channel_, opened)),
      missing_features_(missing_features(channel_)) {
  std::uint32_t claimed = 0;
  const HRESULT result = channel_.send(Feature::LinearAlgebraTier, claimed);
  if (is_unknown_feature(result)) return;
  if (const KnownRevision* known = choose_revision(options.caps_revision, opened.sdk_version)) {
    revision_name_ = known->name;
    revision_ = known->make(channel_);
  } else if (claimed != 0) {
    // Revisions share a feature number and may share a size, so a wrong guess could be misread.
    throw Unavailable(fmt::format(
        "the capability revision of SDK version {} is not known; name it with --caps-revision "
        "({}), and only if the SDK's d3d12.h has that layout",
        opened.info.details.at("sdk_version"), nearest_choices("", revision_names())));
  }
}

caps::Tier DeviceCapabilities::tier() const {
  caps::Tier claimed = caps::Tier::None;
  const HRESULT result = channel_.send(Feature::LinearAlgebraTier, claimed);
  if (is_unknown_feature(result)) return caps::Tier::None;
  FeatureChannel::require(result);
  return claimed;
}

caps::Limits DeviceCapabilities::limits() const {
  D3D12_FEATURE_DATA_D3D12_OPTIONS1 options{};
  FeatureChannel::require(channel_.send(D3D12_FEATURE_D3D12_OPTIONS1, options));
  return {.tier = tier(),
          .min_wave_size = options.WaveLaneCountMin,
          .max_wave_size = options.WaveLaneCountMax,
          .max_group_size = D3D12_CS_THREAD_GROUP_MAX_THREADS_PER_GROUP,
          .group_shared_bytes = group_shared_bytes_};
}

caps::Answer DeviceCapabilities::ask(const caps::Query& query) const {
  if (!revision_ || !has_data_types(query)) return {};
  return std::visit([this](const auto& kind) { return revision_->ask(kind); }, query);
}

std::optional<std::vector<caps::Configuration>> DeviceCapabilities::enumerate() const {
  if (!revision_) return std::nullopt;
  return revision_->enumerate(limits());
}

std::string DeviceCapabilities::shader_model() const {
  return model_name(shader_model_);
}

std::optional<std::string> DeviceCapabilities::obstacle(ByteSpan container) const {
  const std::uint32_t model = first_word_of_part(container, "DXIL") & 0xFF;
  if (model > shader_model_) {
    return fmt::format("Shader Model {}: the device has {}{}", model_name(model), shader_model(),
                       experimental_ ? "" : " (experimental shader models need Developer Mode)");
  }
  const std::uint64_t lacking = first_word_of_part(container, "SFI0") & missing_features_;
  for (const ShaderFeature& feature : {kDoubles, kWaveOps, kInt64, kNative16Bit}) {
    if ((lacking & feature.bit) != 0) return fmt::format("{}: not supported", feature.name);
  }
  return std::nullopt;
}

}  // namespace tilecheck::d3d12
