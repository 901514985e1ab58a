#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/schedules.h"
#include "check/variations.h"

namespace tilecheck::check {

// A buffer that a variation leaves with other bytes.
struct Change {
  job::BufferId buffer{};
  const Bytes* before = nullptr;
  const Bytes* after = nullptr;
  std::optional<ComponentType>
      stored;  // The numbers that the shader writes there, if its code shows that.
};

struct Judgement {
  enum class Cause : std::uint8_t { Rounding, Unknown, Choice };

  Cause cause = Cause::Choice;
  std::string reason;                   // Why it is unknown.
  std::optional<std::uint64_t> offset;  // Of the first element that rounding cannot explain.
};

// Tells for each change whether rounding explains it.
using RoundingJudge = std::function<std::vector<Judgement>(std::span<const Change>)>;

// not-portable: compares the run's outputs with those under other choices of the device. It refers
// to the run and to the choices, and its findings point to the job's shaders.
class Portability {
 public:
  Portability(const CheckedRun& run, unsigned threads);

  // Runs the job under the variation, and then does as one of the next two.
  void try_out(const OpenChoice& choice, const Variation& variation);
  void add(const OpenChoice& choice, const Variation& variation, std::vector<job::Buffer> outputs);
  // The job could not finish.
  void add(const OpenChoice& choice, const Variation& variation, const std::string& failure);

  struct Result {
    std::vector<Finding> findings;
    std::vector<std::string> notes;
  };
  Result judge(const RoundingJudge& judge_rounding) &&;

 private:
  struct Byte {
    job::BufferId buffer{};
    std::uint64_t address = 0;

    auto operator<=>(const Byte&) const = default;
  };

  struct Writer {
    Party party;
    std::optional<ComponentType> stored;
  };

  struct Difference {
    const OpenChoice* choice = nullptr;
    const Variation* variation = nullptr;
    Byte first;
    Bytes bytes;  // Of the whole buffer.
  };

  class LastWriter;

  std::optional<Writer> writer_of(Byte byte, const Variation& variation);
  Finding describe(const Difference& difference, const Judgement& judgement);
  void locate(Finding& finding, const OpenChoice& choice,
              const std::optional<Writer>& writer) const;
  void record(Finding finding, const OpenChoice& choice, const Variation& variation);

  const CheckedRun& run_;
  bool order_matters_;
  unsigned threads_;
  Schedules schedules_;
  std::vector<std::uint64_t> set_aside_;  // By buffer.
  std::vector<Difference> differences_;
  std::map<Byte, std::optional<Writer>> writers_;
  std::map<const OpenChoice*, std::size_t> found_;  // Among the findings.
  Result result_;
};

}  // namespace tilecheck::check
