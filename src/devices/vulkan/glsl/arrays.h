#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "devices/vulkan/glsl/memory.h"

namespace tilecheck::vulkan::glsl {

// Local, constant and group-shared arrays.
class Arrays {
 public:
  // Throws Declined if the group-shared ones are too large for the driver.
  Arrays(Source& source, Values& values);

  // Of an array of numbers.
  Memory& memory(program::ArrayId id);

  // An instruction of the kind ArrayAccess.
  void write(const Instruction& instruction);

 private:
  // A GLSL array has one type, which must do for every access.
  struct Form {
    ComponentType unit = ComponentType::U32;
    bool is_added_to = false;  // By a matrix.
  };

  void fit_form_to(const Instruction& access);
  void access_matrices(const Instruction& instruction, program::ArrayId id);

  Source& source_;
  Values& values_;
  std::vector<Form> forms_;
  std::map<program::ArrayId, std::unique_ptr<Memory>> declared_;
  std::map<program::ArrayId, std::string> of_matrices_;
};

}  // namespace tilecheck::vulkan::glsl
