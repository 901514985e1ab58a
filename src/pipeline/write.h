#pragma once

#include <map>
#include <set>
#include <string>

#include "job/job.h"
#include "oracle/expectation.h"

namespace tilecheck::pipeline {

struct WrittenPipeline {
  std::string text;
  std::map<std::string, Bytes> data_files;  // By name. They belong beside the pipeline.
  bool needs_extensions = false;            // Otherwise upstream's `offloader` reads it too.
  std::set<std::string> unchecked;          // What the expectation asks and the file cannot.
};

// For a job with one dispatch, whose bindings are raw and constant buffers in tables. `Results`
// passes whatever the expectation accepts.
WrittenPipeline write_pipeline(const job::Job& job, const oracle::Expectation& expectation);

}  // namespace tilecheck::pipeline
