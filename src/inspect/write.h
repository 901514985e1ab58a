#pragma once

#include <span>
#include <string>
#include <string_view>

#include "dxil/reader.h"
#include "inspect/needs.h"

// What `inspect` prints and writes. docs/inspect.md describes each.
namespace tilecheck::inspect {

std::string as_text(std::string_view file, const dxil::Module& module, const Needs& needs);
std::string as_json(std::string_view file, const dxil::Module& module, const Needs& needs,
                    std::span<const std::string> warnings);

// A pipeline file that binds zeros to every resource of a shader that `exec` supports.
std::string starter_pipeline(const dxil::Module& module);

}  // namespace tilecheck::inspect
