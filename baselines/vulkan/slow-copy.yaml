# tilecheck exec slow-copy.yaml slow-copy.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: Half, FillSize: 32768, FillValue: 1 }
  - { Name: Places, Format: UInt32, Data: [8192, 0, 64] }
  - { Name: Out, Format: Half, FillSize: 131072, FillValue: 0 }
  - { Name: Want, Format: Half, FillSize: 131072, FillValue: 1 }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Places, Kind: ByteAddressBuffer, DirectXBinding: { Register: 1, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
