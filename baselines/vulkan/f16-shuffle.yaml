# tilecheck exec f16-shuffle.yaml f16-shuffle.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: Half, Data: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] }
  - { Name: Out1, Format: Half, FillSize: 32 }
  - { Name: Out2, Format: Half, FillSize: 32 }
  - { Name: Out3, Format: Half, FillSize: 32 }
  - { Name: Out4, Format: Half, FillSize: 32 }
  - { Name: Want, Format: Half, Data: [5, 6, 7, 8, 1, 2, 3, 4, 13, 14, 15, 16, 9, 10, 11, 12] }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out1, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 1, Space: 0 } }
      - { Name: Out2, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 2, Space: 0 } }
      - { Name: Out3, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 3, Space: 0 } }
      - { Name: Out4, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 4, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out4, Expected: Want }
