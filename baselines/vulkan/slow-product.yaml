# tilecheck exec slow-product.yaml slow-product.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: Half, FillSize: 524288, FillValue: 1 }
  - { Name: Places, Format: UInt32, Data: [0, 512, 65536, 64, 0, 128] }
  - { Name: Out, Format: Float32, FillSize: 65536, FillValue: 0 }
  - { Name: Want, Format: Float32, FillSize: 65536, FillValue: 1024 }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Places, Kind: ByteAddressBuffer, DirectXBinding: { Register: 1, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
