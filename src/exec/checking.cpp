#include "exec/checking.h"

#include <map>
#include <utility>

#include "exec/compare.h"
#include "support/error.h"
#include "support/ids.h"

namespace tilecheck::exec {
namespace {

using check::Judgement;
using pipeline::Format;

// Calls visit(a buffer of the job, the pipeline's buffer that it is an element of).
template <typename Visit>
void for_each_placed(const Prepared& prepared, const Visit& visit) {
  for (std::size_t i = 0; i < prepared.bound.placements.size(); ++i) {
    const pipeline::Buffer& buffer = prepared.pipeline.buffers[i];
    const std::optional<job::BufferId> first = prepared.bound.placements[i].first;
    for (std::uint32_t element = 0; first && element < buffer.array_size; ++element) {
      visit(static_cast<job::BufferId>(index_of(*first) + element), buffer);
    }
  }
}

// One buffer may hold several types, so what the shader stores counts for more than the format.
std::vector<Judgement> judge(const Prepared& prepared, std::span<const check::Change> changes,
                             unsigned threads) try {
  std::map<job::BufferId, Format> formats;
  for_each_placed(prepared, [&](job::BufferId id, const pipeline::Buffer& buffer) {
    formats[id] = buffer.format;
  });
  const job::Job& job = prepared.bound.job;
  std::vector<OutputPair> pairs;
  for (const auto& [id, before, after, stored] : changes) {
    Format format = formats.try_emplace(id, Format::UInt32).first->second;
    if (stored) format = pipeline::number_format(*stored);
    pairs.push_back({{job.buffers[index_of(id)].name, id, format, *before}, *after});
  }
  std::vector<Judgement> judgements;
  for (Verdict& verdict :
       judge_rounding(job, pairs, cpu::load_profile("reference"), threads, Schedule::IsSetAside)) {
    judgements.push_back({verdict.agreement == Agreement::MoreThanRounding
                              ? Judgement::Cause::Choice
                          : verdict.agreement == Agreement::Undecided ? Judgement::Cause::Unknown
                                                                      : Judgement::Cause::Rounding,
                          std::move(verdict.reason), verdict.offset});
  }
  return judgements;
} catch (const Unavailable& error) {
  return {changes.size(), {Judgement::Cause::Unknown, error.what()}};
}

}  // namespace

check::FullCheck full_check_for(const Prepared& prepared, unsigned threads) {
  check::FullCheck setup{.threads = threads};
  for_each_placed(prepared, [&](job::BufferId id, const pipeline::Buffer& buffer) {
    if (buffer.converted_to) setup.converted.push_back({id, *buffer.converted_to});
  });
  setup.judge_rounding = [&prepared, threads](std::span<const check::Change> changes) {
    return judge(prepared, changes, threads);
  };
  return setup;
}

}  // namespace tilecheck::exec
