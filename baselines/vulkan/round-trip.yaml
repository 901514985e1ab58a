# tilecheck exec round-trip.yaml round-trip.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: Float32, Data: [2049] }
  - { Name: Out, Format: Float32, Data: [0] }
  - { Name: Want, Format: Float32, Data: [2048] }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
