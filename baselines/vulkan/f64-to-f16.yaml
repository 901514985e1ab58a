# tilecheck exec f64-to-f16.yaml f64-to-f16.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: Hex64, Data: [0x4100000000000003, 0x47f0000000000003] }
  - { Name: Out, Format: Hex16, Data: [0, 0] }
  - { Name: Want, Format: Hex16, Data: [0x7c00, 0x7c00] }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
