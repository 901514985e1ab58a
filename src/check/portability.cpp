#include "check/portability.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "job/device.h"
#include "program/component.h"
#include "program/group_shared_rules.h"
#include "support/add_once.h"
#include "support/error.h"
#include "worker/stage.h"

namespace tilecheck::check {
namespace {

using Cause = Judgement::Cause;

constexpr std::size_t kSuspectsShown = 3;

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

// A shader often stores a word that holds the bits of a float or of two halves, or a rounded float.
std::optional<ComponentType> number_stored(const Context& context, const Site& site,
                                           const LaneAccess& access) {
  using program::Op;
  if (access.place) return access.place->stored;
  bool is_packed = false;
  const auto moves_bits = [&](const program::Instruction& instruction) {
    constexpr std::array kPacking = {Op::Or, Op::And, Op::Shl, Op::Sub, Op::ZeroExtend};
    const bool packs = std::ranges::count(kPacking, instruction.op) != 0;
    is_packed = is_packed || packs;
    return packs || kind(instruction.op) == program::OpKind::Rearrangement;
  };
  for (const program::Instruction* source :
       context.flow->sources(site.instruction->operands[site.address_operands()], moves_bits)) {
    const program::Scalar scalar = context.program().type_of(*source->result).scalar;
    const bool is_rounded = source->op == Op::FloatToSigned || source->op == Op::FloatToUnsigned;
    if (is_float(scalar) || (is_rounded && !is_packed)) {
      return component_type(scalar, program::Sign::Signed);
    }
  }
  return std::nullopt;
}

Finding finding_for(const OpenChoice& choice) {
  return {.kind = Kind::NotPortable,
          .severity = choice.severity,
          .rule = std::string(choice.rule),
          .fix = std::string(choice.fix)};
}

}  // namespace

// Finds who leaves one byte as it ends up.
class Portability::LastWriter final : public Check {
 public:
  LastWriter(Context& context, Byte byte, std::optional<Writer>& writer)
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
        writer_ = {context().party(operation.site, operation.wave().wave(), access.lane),
                   number_stored(context(), operation.site, access)};
      });
    }
  }

 private:
  Byte byte_;
  std::optional<Writer>& writer_;
};

// One thread, as under the checks, holds the schedule of a race fixed.
Portability::Portability(const CheckedRun& run, unsigned threads)
    : run_(run),
      order_matters_(has_scalar_atomics(run.job) ||
                     std::ranges::count(run.findings, Kind::DataRace, &Finding::kind) != 0),
      threads_(order_matters_ ? 1 : threads),
      schedules_(run),
      set_aside_(run.outputs.size()) {
  for (const job::Shader* shader : shaders_of(run.job)) {
    if (auto finding = bytes_in_words(*shader)) result_.findings.push_back(std::move(*finding));
  }
}

void Portability::try_out(const OpenChoice& choice, const Variation& variation) try {
  const InStage stage(Stage::Dispatch, "running the shader again with " + variation.name);
  add(choice, variation, execute(run_, variation, threads_));
} catch (const job::Declined&) {
  return;  // No such device runs the shader.
} catch (const job::DeviceFailure& failure) {
  add(choice, variation, failure.what());
} catch (const InputError& error) {
  add(choice, variation, error.what());
}

void Portability::add(const OpenChoice& choice, const Variation& variation,
                      std::vector<job::Buffer> outputs) {
  const auto differs = [&](std::size_t i) { return outputs[i].bytes != run_.outputs[i].bytes; };
  if (order_matters_ &&
      !std::ranges::equal(outputs, run_.outputs, {}, &job::Buffer::bytes, &job::Buffer::bytes)) {
    std::ranges::transform(schedules_.set_aside(variation, outputs), set_aside_, set_aside_.begin(),
                           [](std::uint64_t a, std::uint64_t b) { return std::max(a, b); });
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!differs(i)) continue;
    Bytes& bytes = outputs[i].bytes;
    const auto address = std::ranges::mismatch(bytes, run_.outputs[i].bytes).in1 - bytes.begin();
    const Byte first{static_cast<job::BufferId>(i), static_cast<std::uint64_t>(address)};
    differences_.push_back({&choice, &variation, first, std::move(bytes)});
  }
}

void Portability::add(const OpenChoice& choice, const Variation& variation,
                      const std::string& failure) {
  Finding finding = finding_for(choice);
  finding.text =
      fmt::format("the shader depends on {}: with {}, {}", choice.name, variation.name, failure);
  locate(finding, choice, std::nullopt);
  record(std::move(finding), choice, variation);
}

// A choice has one finding, which is its first error if there is any.
void Portability::record(Finding finding, const OpenChoice& choice, const Variation& variation) {
  if (variation.wave_size) {
    finding.wave_sizes = {*variation.wave_size};
    if (!is_common_wave_size(*variation.wave_size)) finding.severity = Severity::Warning;
  }
  const auto [entry, is_new] = found_.try_emplace(&choice, result_.findings.size());
  if (is_new) return result_.findings.push_back(std::move(finding));
  Finding& known = result_.findings[entry->second];
  if (finding.severity < known.severity) std::swap(known, finding);
  for (const std::uint32_t size : finding.wave_sizes) add_once(known.wave_sizes, size);
  std::ranges::sort(known.wave_sizes);
}

Portability::Result Portability::judge(const RoundingJudge& judge_rounding) && {
  std::vector<Change> changes;
  for (const auto& [choice, variation, first, bytes] : differences_) {
    const std::optional<Writer> writer = writer_of(first, *variation);
    changes.push_back({first.buffer, &run_.outputs[index_of(first.buffer)].bytes, &bytes,
                       writer ? writer->stored : std::nullopt});
  }
  const std::vector<Judgement> judgements =
      changes.empty() ? std::vector<Judgement>() : judge_rounding(changes);
  for (std::size_t i = 0; i < differences_.size(); ++i) {
    const Difference& difference = differences_[i];
    if (judgements[i].cause != Cause::Rounding) {
      record(describe(difference, judgements[i]), *difference.choice, *difference.variation);
      continue;
    }
    add_once(result_.notes, fmt::format("{} changes with {}, but by rounding only",
                                        run_.outputs[index_of(difference.first.buffer)].name,
                                        difference.choice->name));
  }
  for (std::size_t i = 0; i < set_aside_.size(); ++i) {
    if (set_aside_[i] == 0) continue;
    result_.notes.push_back(fmt::format(
        "{} bytes of {} depend on the order in which threads run, so they are not compared between "
        "devices",
        set_aside_[i], run_.outputs[i].name));
  }
  return std::move(result_);
}

Finding Portability::describe(const Difference& difference, const Judgement& judgement) {
  const auto& [choice, variation, first, after] = difference;
  const auto& [name, before] = run_.outputs[index_of(first.buffer)];
  std::uint64_t changed = 0;
  for (std::size_t i = 0; i < after.size(); ++i) changed += after[i] != before[i] ? 1 : 0;
  std::uint64_t address = judgement.offset.value_or(first.address);
  while (address + 1 < after.size() && after[address] == before[address]) ++address;
  const std::uint64_t word = address / 4 * 4;

  Finding finding = finding_for(*choice);
  finding.text = fmt::format(
      "the output depends on {}: with {}, {} of {}'s bytes change{}, and the word at byte {} "
      "goes from {:#010x} to {:#010x}",
      choice->name, variation->name, changed, name, changed == 1 ? "s" : "", word,
      word_at(before, word), word_at(after, word));
  finding.values = {{"offset", word},
                    {"before", word_at(before, word)},
                    {"after", word_at(after, word)},
                    {"bytes_changed", changed}};
  if (judgement.cause == Cause::Unknown) {
    finding.severity = Severity::Warning;
    finding.text += "; that may be rounding, as " + judgement.reason;
  }
  locate(finding, *choice, writer_of({first.buffer, address}, *variation));
  return finding;
}

std::optional<Portability::Writer> Portability::writer_of(Byte byte, const Variation& variation) {
  std::optional<Writer>& writer = writers_[byte];
  const Variation usual{"the same choices", run_.profile.choices};
  for (const Variation* tried : {&usual, &variation}) {
    if (writer) break;
    const InStage stage(Stage::Dispatch, "running the shader again with " + tried->name);
    const MakeCheck find = [&](Context& context) {
      return std::make_unique<LastWriter>(context, byte, writer);
    };
    Checker checker({.checks = {find}});
    execute(run_, *tried, 1, &checker);
    // A changed shader is a copy, which is gone by now.
    if (writer && tried->change_shader) writer->party.shader = shaders_of(run_.job).front();
  }
  return writer;
}

void Portability::locate(Finding& finding, const OpenChoice& choice,
                         const std::optional<Writer>& writer) const {
  const std::vector<const job::Shader*> shaders = shaders_of(run_.job);
  finding.party =
      writer ? writer->party : Party{.operation = "the dispatch", .shader = shaders.front()};
  for (const job::Shader* shader : shaders) {
    for (const Site& site : sites_of(shader->program)) {
      if (finding.related.size() < kSuspectsShown && site.original == site.id &&
          choice.is_suspect(site)) {
        finding.related.push_back(party_at(*shader, site));
      }
    }
  }
}

}  // namespace tilecheck::check
