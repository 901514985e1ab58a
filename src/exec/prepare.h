#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "exec/request.h"
#include "pipeline/binding.h"
#include "spec/dialect.h"

namespace tilecheck::exec {

// A request's pipeline and shaders, as a job.
struct Prepared {
  pipeline::Pipeline pipeline;
  pipeline::BoundPipeline bound;
  std::map<const job::Shader*, std::string> shader_files;
  // Those in which a driver can run all the shaders. None unless one uses linear algebra.
  std::optional<DialectSet> dialects;
};

bool uses_linalg(const program::Program& program);

// Throws InputError or Unavailable.
Prepared prepare(const Request& request, const std::function<void(const std::string&)>& warn);

}  // namespace tilecheck::exec
