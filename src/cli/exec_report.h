#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "check/finding.h"
#include "oracle/mismatch.h"
#include "pipeline/pipeline.h"

namespace tilecheck::cli {

// Where a finding is said to be if its shader has no debug information.
struct FileNames {
  std::string pipeline;
  std::map<const job::Shader*, std::string> shaders;

  const std::string& of(const check::Party& party) const {
    return party.shader != nullptr ? shaders.at(party.shader) : pipeline;
  }
};

// What `exec` has to say, as it comes to know it.
class ExecReport {
 public:
  virtual ~ExecReport() = default;

  virtual void add_notes(std::span<const std::string> notes) = 0;
  // There is no mismatch if it passes.
  virtual void add_result(const pipeline::Result& result,
                          const std::optional<oracle::Mismatch>& mismatch) = 0;
  // Called under --check only, even if there are none.
  virtual void add_findings(std::span<const check::Finding> findings, const FileNames& files) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<ExecReport> text_report();
// One object, printed at the end.
std::unique_ptr<ExecReport> json_report();

}  // namespace tilecheck::cli
