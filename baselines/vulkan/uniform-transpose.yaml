# tilecheck exec uniform-transpose.yaml uniform-transpose.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: BFloat16, FillSize: 32768, FillValue: 1 }
  - { Name: Places, Format: UInt32, Data: [0, 256, 0, 256] }
  - { Name: Out, Format: BFloat16, FillSize: 32768, FillValue: 0 }
  - { Name: Want, Format: BFloat16, FillSize: 32768, FillValue: 1 }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Places, Kind: ConstantBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
