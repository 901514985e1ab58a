# tilecheck exec eight-rows.yaml eight-rows.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: UInt8, FillSize: 32768, FillValue: 1 }
  - { Name: Out, Format: UInt8, FillSize: 32768, FillValue: 2 }
  - { Name: Stride, Format: UInt32, Data: [128, 0, 0, 0] }
  - { Name: Want, Format: UInt8, FillSize: 32768, FillValue: 1 }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 1, Space: 0 } }
      - { Name: Stride, Kind: ConstantBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
