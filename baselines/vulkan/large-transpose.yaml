# tilecheck exec large-transpose.yaml large-transpose.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: Int8, FillSize: 131072, FillValue: 1 }
  - { Name: Places, Format: UInt32, Data: [0, 256, 0, 32] }
  - { Name: Out, Format: Int8, FillSize: 131072, FillValue: 0 }
  - { Name: Want, Format: Int8, FillSize: 131072, FillValue: 1 }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Places, Kind: ByteAddressBuffer, DirectXBinding: { Register: 1, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
