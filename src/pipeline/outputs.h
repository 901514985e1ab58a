#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/binding.h"
#include "support/output.h"

namespace tilecheck::pipeline {

enum class SaveAs : std::uint8_t { Npy, Raw };

// A pipeline's buffers after its job has run. It refers to its three arguments.
class Outputs {
 public:
  Outputs(const Pipeline& pipeline, const std::vector<Placement>& placements,
          const std::vector<job::Buffer>& buffers)
      : pipeline_(pipeline), placements_(placements), buffers_(buffers) {}

  const Pipeline& pipeline() const { return pipeline_; }
  // A buffer that no step used is made in `scratch`.
  ByteSpan bytes(BufferIndex index, std::uint32_t array_index, Bytes& scratch) const;

  // The written buffers and their counters, as a `Buffers` list. A longer list is cut short.
  std::string print(std::uint64_t values_per_list) const;
  // One file for each written buffer, named after it. None is replaced unless all could be
  // written. Returns their paths.
  std::vector<std::filesystem::path> save(const std::filesystem::path& folder, SaveAs form) const;

 private:
  ByteSpan placed(job::BufferId first, std::uint32_t array_index) const;

  const Pipeline& pipeline_;
  const std::vector<Placement>& placements_;
  const std::vector<job::Buffer>& buffers_;
};

// Tells the guard of the pipeline's data files, and of the files that Outputs::save would write.
void guard_saving(FileGuard& guard, const Pipeline& pipeline,
                  const std::vector<Placement>& placements, const std::filesystem::path& folder,
                  SaveAs form);

// `name` with only letters and digits of ASCII, - and _.
std::string file_stem(std::string_view name);

}  // namespace tilecheck::pipeline
