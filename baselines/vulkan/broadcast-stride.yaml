# tilecheck exec broadcast-stride.yaml broadcast-stride.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: in_f16, Format: Half, FillSize: 9216, FillValue: 0 }
  - { Name: work_f16, Format: Half, FillSize: 10752, FillValue: 1 }
  - { Name: out_f16, Format: Half, FillSize: 9216 }
  - { Name: parameters, Format: UInt32, Data: [2, 224, 0, 0] }
  - { Name: Ones, Format: Half, FillSize: 10752, FillValue: 1 }
DescriptorSets:
  - Resources:
      - { Name: in_f16, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: work_f16, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: out_f16, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 1, Space: 0 } }
      - { Name: parameters, Kind: ConstantBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Two rows, Rule: BufferAlternatives, Actual: work_f16, Expected: Ones, Length: 320,
      Elements: [{ Offset: 0, Count: 48, OneOf: [0] }, { Offset: 224, Count: 48, OneOf: [0] }] }
