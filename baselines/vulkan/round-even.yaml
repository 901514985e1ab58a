# tilecheck exec round-even.yaml round-even.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: Float64, Data: [1.5, -547.5, 8843819.5] }
  - { Name: Out, Format: Float64, Data: [0, 0, 0] }
  - { Name: Want, Format: Float64, Data: [2, -548, 8843820] }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
