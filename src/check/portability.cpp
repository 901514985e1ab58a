#include "check/portability.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "check/checker.h"
#include "check/variations.h"
#include "devices/cpu/device.h"
#include "program/group_shared_rules.h"
#include "worker/stage.h"

namespace tilecheck::check {
namespace {

using Buffers = std::vector<job::Buffer>;

constexpr std::size_t kSuspectsShown = 3;

struct Byte {
  job::BufferId buffer{};
  std::uint64_t address = 0;
};

// Finds who leaves one byte as it ends up.
class LastWriter final : public Check {
 public:
  LastWriter(Context& context, Byte byte, std::optional<Party>& writer)
      : Check(context), byte_(byte), writer_(writer) {}

  bool watches(const Site& site) const override {
    return site.space == Space::Buffer && site.effect != Effect::Read;
  }

  void before(const Operation& operation) override {
    for (const LaneAccess& access : operation.accesses) {
      const job::View& view = access.binding->view;
      if (view.buffer != byte_.buffer) continue;
      access.for_each_run([&](std::uint64_t begin, std::uint64_t end) {
        if (view.offset + begin > byte_.address || view.offset + end <= byte_.address) return;
        writer_ = context().party(operation.site, operation.wave(), access.lane);
      });
    }
  }

 private:
  Byte byte_;
  std::optional<Party>& writer_;
};

std::uint32_t word_at(const Bytes& bytes, std::uint64_t address) {
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes[address], std::min<std::uint64_t>(4, bytes.size() - address));
  return word;
}

// No choice of a profile stands for this difference, so it is found without another run.
std::optional<Finding> bytes_in_words(const job::Shader& shader) {
  if (shader.group_shared_rules != GroupSharedRules::Preview) return std::nullopt;
  for (const Site& site : sites_of(shader.program)) {
    if (!keeps_bytes_in_words(shader.program, *site.instruction)) continue;
    return Finding{
        .kind = Kind::NotPortable,
        .severity = Severity::Warning,
        .text = fmt::format("{} {} an 8-bit tile in an array of words, on which drivers differ",
                            site.name, verb(site)),
        .rule =
            "Under the preview rules, one driver is reported to pack four elements into a "
            "word, and another to convert each to a word.",
        .fix =
            "Cast the tile to a 16-bit type and use an array of that type, or keep it in a "
            "buffer.",
        .party = party_at(shader, site)};
  }
  return std::nullopt;
}

class PortabilityCheck {
 public:
  PortabilityCheck(const CheckedRun& run, unsigned threads)
      : run_(run),
        order_matters_(has_site(run.job, depends_on_order) ||
                       std::ranges::count(run.findings, Kind::DataRace, &Finding::kind) != 0),
        threads_(order_matters_ ? 1 : threads),
        usual_{"the same choices", run.profile.choices},
        baseline_(run.outputs),
        unsteady_(run.outputs.size()) {}

  Portability run() && {
    for (const job::Shader* shader : shaders_of(run_.job)) {
      if (auto finding = bytes_in_words(*shader)) result_.findings.push_back(std::move(*finding));
    }
    for (const OpenChoice& choice : open_choices(run_)) {
      for (const Variation& variation : choice.variations) {
        if (compare(choice, variation)) break;
      }
    }
    return std::move(result_);
  }

 private:
  struct Setting {
    std::uint64_t schedule = 0;  // Added to the seed.
    cpu::Observer* observer = nullptr;
  };

  Buffers execute(const Variation& variation) { return execute(variation, {}); }

  Buffers execute(const Variation& variation, const Setting& setting) {
    const InStage stage(Stage::Dispatch, "running the shader again with " + variation.name);
    job::Job job = run_.job;
    job.schedule_seed += setting.schedule;
    std::map<const job::Shader*, std::shared_ptr<job::Shader>> changed;
    for (job::Step& step : job.steps) {
      auto* dispatch = std::get_if<job::Dispatch>(&step);
      if (dispatch == nullptr) continue;
      if (variation.choices.wave_size != usual_.choices.wave_size) dispatch->wave_size.reset();
      if (!variation.change_shader) continue;
      auto& shader = changed[dispatch->shader.get()];
      if (!shader) {
        shader = std::make_shared<job::Shader>(*dispatch->shader);
        variation.change_shader(*shader);
      }
      dispatch->shader = shader;
    }
    cpu::Profile profile = run_.profile;
    profile.choices = variation.choices;
    return cpu::make_device(std::move(profile), {.threads = threads_, .observer = setting.observer})
        ->run(std::move(job))
        .buffers;
  }

  std::optional<Byte> first_difference(const Buffers& outputs) const {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const Bytes& bytes = outputs[i].bytes;
      if (unsteady_[i] || bytes == baseline_[i].bytes) continue;
      const auto address = std::ranges::mismatch(bytes, baseline_[i].bytes).in1 - bytes.begin();
      return Byte{static_cast<job::BufferId>(i), static_cast<std::uint64_t>(address)};
    }
    return std::nullopt;
  }

  // Another choice also shifts who comes first at an atomic operation, which is no fault.
  void set_aside_unsteady(const Variation& variation, std::span<const job::Buffer> outputs) {
    for (std::uint64_t schedule = 1; schedule <= kOtherSchedules; ++schedule) {
      const Buffers again = execute(variation, {.schedule = schedule});
      for (std::size_t i = 0; i < again.size(); ++i) {
        if (unsteady_[i] || again[i].bytes == outputs[i].bytes) continue;
        unsteady_[i] = true;
        result_.notes.push_back(
            fmt::format("{} depends on the order in which waves run, so it is not compared "
                        "between devices",
                        again[i].name));
      }
    }
  }

  // Whether it makes a difference.
  bool compare(const OpenChoice& choice, const Variation& variation) {
    Finding finding{.kind = Kind::NotPortable,
                    .severity = choice.severity,
                    .rule = std::string(choice.rule),
                    .fix = std::string(choice.fix)};
    std::optional<Party> writer;
    try {
      const Buffers outputs = execute(variation);
      if (order_matters_ && first_difference(outputs)) {
        set_aside_unsteady(usual_, baseline_);
        set_aside_unsteady(variation, outputs);
      }
      const std::optional<Byte> byte = first_difference(outputs);
      if (!byte) return false;
      describe_difference(finding, choice, variation, outputs, *byte);
      writer = writer_of(*byte, usual_);
      if (!writer) writer = writer_of(*byte, variation);
    } catch (const job::Declined&) {
      return false;  // No such device runs the shader.
    } catch (const job::DeviceFailure& failure) {
      finding.text = fmt::format("the shader depends on {}: with {}, {}", choice.name,
                                 variation.name, failure.what());
    }
    locate(finding, choice, writer);
    result_.findings.push_back(std::move(finding));
    return true;
  }

  void describe_difference(Finding& finding, const OpenChoice& choice, const Variation& variation,
                           const Buffers& outputs, Byte byte) const {
    const auto& [name, after] = outputs[index_of(byte.buffer)];
    const Bytes& before = baseline_[index_of(byte.buffer)].bytes;
    std::uint64_t changed = 0;
    for (std::size_t i = 0; i < after.size(); ++i) changed += after[i] != before[i] ? 1 : 0;
    const std::uint64_t word = byte.address / 4 * 4;
    finding.text = fmt::format(
        "the output depends on {}: with {}, {} of {}'s bytes change{}, and the word at byte {} "
        "goes from {:#010x} to {:#010x}",
        choice.name, variation.name, changed, name, changed == 1 ? "s" : "", word,
        word_at(before, word), word_at(after, word));
    finding.values = {{"offset", word},
                      {"before", word_at(before, word)},
                      {"after", word_at(after, word)},
                      {"bytes_changed", changed}};
  }

  std::optional<Party> writer_of(Byte byte, const Variation& variation) {
    std::optional<Party> writer;
    Checker checker(
        {[&](Context& context) { return std::make_unique<LastWriter>(context, byte, writer); }});
    execute(variation, {.observer = &checker});
    // A changed shader is a copy, which is gone by now.
    if (writer && variation.change_shader) writer->shader = shaders_of(run_.job).front();
    return writer;
  }

  void locate(Finding& finding, const OpenChoice& choice,
              const std::optional<Party>& writer) const {
    const std::vector<const job::Shader*> shaders = shaders_of(run_.job);
    finding.party = writer.value_or(Party{.operation = "the dispatch", .shader = shaders.front()});
    for (const job::Shader* shader : shaders) {
      for (const Site& site : sites_of(shader->program)) {
        if (finding.related.size() < kSuspectsShown && site.original == site.id &&
            choice.is_suspect(site)) {
          finding.related.push_back(party_at(*shader, site));
        }
      }
    }
  }

  const CheckedRun& run_;
  bool order_matters_;
  unsigned threads_;  // One thread, as under the checks, holds the schedule fixed.
  Variation usual_;
  std::span<const job::Buffer> baseline_;
  std::vector<bool> unsteady_;  // By buffer: its bits change with the schedule alone.
  Portability result_;
};

}  // namespace

Portability check_portability(const CheckedRun& run, unsigned threads) {
  return PortabilityCheck(run, threads).run();
}

}  // namespace tilecheck::check
