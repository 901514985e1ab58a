# tilecheck exec divergent-stride.yaml divergent-stride.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: UInt32, Data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
      32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,
      48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63] }
  - { Name: Out, Format: UInt32, FillSize: 256 }
  - { Name: Want, Format: UInt32, Data: [28, 28,
      28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56,
      28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56,
      28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56, 28, 56] }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
