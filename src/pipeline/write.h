#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "pipeline/pipeline.h"

// The one writer of pipeline files. It needs no YAML library.
namespace tilecheck::pipeline {

// They may have several lines.
struct Comments {
  std::string head;
  std::string tail;
  std::map<BufferIndex, std::string> of_buffers;
};

struct WrittenPipeline {
  std::string text;
  bool needs_extensions = false;  // Otherwise upstream's `offloader` reads it too.
};

// For the pipelines that tilecheck makes: one dispatch, which binds by register or heap index, and
// any conversions. Throws std::logic_error for what it cannot write.
WrittenPipeline write_pipeline(const Pipeline& pipeline, const Comments& comments);

// Text as a YAML scalar that reads back the same.
std::string quote(std::string_view text);

// "[ 1, 2, 3 ]", over several lines if it is long, each then starting with `indent` spaces.
std::string write_list(Format format, ByteSpan bytes, std::size_t indent);

}  // namespace tilecheck::pipeline
