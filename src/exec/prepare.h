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
  // None unless a shader uses linear algebra, and its dialect is known.
  std::optional<Dialect> dialect;
};

// Throws InputError or Unavailable.
Prepared prepare(const Request& request, const std::function<void(const std::string&)>& warn);

}  // namespace tilecheck::exec
