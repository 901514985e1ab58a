# tilecheck exec f16-shuffle.yaml f16-shuffle.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: Half, Data: [1, 2, 3, 4] }
  - { Name: Out, Format: Half, FillSize: 8 }
  - { Name: Want, Format: Half, Data: [2, 1, 4, 3] }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
