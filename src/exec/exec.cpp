#include "exec/exec.h"

#include <optional>
#include <utility>

#include "exec/compare.h"
#include "exec/messages.h"
#include "exec/prepare.h"
#include "exec/run.h"
#include "support/error.h"

namespace tilecheck::exec {
namespace {

using worker::Message;
using worker::pack;
using worker::unpack;

// The request as it is for the run at this place of the report.
Request request_for(Request request, std::size_t place) {
  request.wants_outputs = request.wants_outputs || !request.compared.empty();
  if (place == 0) return request;
  request.device.name = request.compared.at(place - 1);
  request.device.fault.reset();
  request.device.assumed_caps.reset();
  request.check = false;
  request.listing = Listing::None;
  request.save.reset();
  request.save_glsl.reset();
  request.sarif.reset();
  return request;
}

template <typename Call>
std::optional<Trouble> trouble_in(const Call& call) try {
  call();
  return std::nullopt;
} catch (const worker::NoAnswer& failure) {
  const worker::Blame blame = worker::blame(failure.account());
  const Trouble::Kind kind = blame.culprit == worker::Culprit::Input ? Trouble::Kind::BadInput
                             : blame.culprit == worker::Culprit::Device
                                 ? Trouble::Kind::Failure
                                 : Trouble::Kind::CouldNotRun;
  return Trouble{kind, blame.text, failure.account().activity.stage};
} catch (const InputError& error) {
  return Trouble{Trouble::Kind::BadInput, error.what()};
} catch (const Unavailable& error) {
  return Trouble{Trouble::Kind::CouldNotRun, error.what()};
}

class Execution {
 public:
  Execution(const Request& request, const worker::Launch& launch, worker::Patience patience)
      : request_(request), launch_(launch), patience_(patience) {}

  Report report() && {
    add_run(request_.device.name);
    // Other devices would fare no better.
    const Run& first = report_.runs.front();
    if (!first.has_job || (first.trouble && first.trouble->kind == Trouble::Kind::BadInput)) {
      return std::move(report_);
    }
    for (const std::string& device : request_.compared) add_run(device);
    compare_runs();
    judge_differences();
    return std::move(report_);
  }

 private:
  void add_run(const std::string& device) {
    const std::size_t place = report_.runs.size();
    Run& run = report_.runs.emplace_back(Run{.device = device});
    const auto take = [&](Message answer) { run = unpack<Run>(std::move(answer)); };
    const std::optional<Trouble> trouble = trouble_in(
        [&] { take(worker::Supervisor(launch_).call(pack(Ask::Run, place), patience_, take)); });
    if (trouble) run.trouble = trouble;
  }

  void compare_runs() {
    std::optional<std::size_t> reference;
    for (std::size_t place = 0; place < report_.runs.size(); ++place) {
      const Run& run = report_.runs[place];
      if (run.trouble) continue;
      if (reference) {
        report_.comparisons.push_back(
            {place, *reference, compare(report_.runs[*reference].outputs, run.outputs)});
      } else {
        reference = place;
      }
    }
  }

  void judge_differences() {
    std::vector<OutputPair> pairs;
    std::vector<Verdict*> open;
    for (Comparison& comparison : report_.comparisons) {
      for (std::size_t i = 0; i < comparison.outputs.size(); ++i) {
        if (comparison.outputs[i].figures.differing == 0) continue;
        pairs.push_back({report_.runs[comparison.reference].outputs[i],
                         report_.runs[comparison.run].outputs[i].bytes});
        open.push_back(&comparison.outputs[i].verdict);
      }
    }
    if (pairs.empty()) return;
    Message asked = pack(Ask::Rounding, std::exchange(pairs, {}));
    std::vector<Verdict> verdicts;
    const std::optional<Trouble> trouble = trouble_in([&] {
      verdicts = unpack<std::vector<Verdict>>(
          worker::Supervisor(launch_).call(std::move(asked), patience_));
    });
    for (std::size_t i = 0; i < open.size(); ++i) {
      *open[i] = trouble ? Verdict{Agreement::Undecided,
                                   "the CPU device could not try other roundings: " + trouble->text}
                         : verdicts.at(i);
    }
  }

  const Request& request_;
  const worker::Launch& launch_;
  worker::Patience patience_;
  Report report_;
};

}  // namespace

Report execute(const Request& request, const worker::Launch& launch, worker::Patience patience) {
  return Execution(request, launch, patience).report();
}

worker::Handler make_service(const Request& request) {
  return [&request](Message message, const worker::Interim& interim) {
    worker::Unpacker asked(std::move(message));
    if (asked.take<Ask>() == Ask::Run) {
      return pack(run(request_for(request, asked.take<std::size_t>()),
                      [&](const Run& so_far) { interim(pack(so_far)); }));
    }
    const Prepared prepared = prepare(request, [](const std::string& /*warning*/) {});
    return pack(judge_rounding(prepared.bound.job, asked.take<std::vector<OutputPair>>(),
                               request.device.threads));
  };
}

}  // namespace tilecheck::exec
