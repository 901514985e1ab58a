# tilecheck exec subgroup-barrier.yaml subgroup-barrier.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: Out, Format: Hex32, Data: [0, 0] }
  - { Name: Want, Format: Hex32, Data: [0xa, 0xb] }
DescriptorSets:
  - Resources:
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
