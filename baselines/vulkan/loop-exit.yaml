# tilecheck exec loop-exit.yaml loop-exit.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: Out, Format: UInt32, FillSize: 32 }
  - { Name: Want, Format: UInt32, Data: [794417830, 1033229420, 401390822, 204877318, 8363814, 247175404, 3910304102, 3713790598] }
DescriptorSets:
  - Resources:
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
