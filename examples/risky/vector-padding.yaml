---
Shaders:
  - { Stage: Compute, Entry: main }
DispatchParameters:
  DispatchGroupCount: [1, 1, 1]
Buffers:
  - Name: b0
    Format: UInt32
    Data: [ 2, 0, 0, 0 ]
  - Name: u0
    Format: Float32
    FillSize: 4096
    FillValue: 1.0
DescriptorSets:
  - Resources:
    - { Name: b0, Kind: ConstantBuffer, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: u0, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
...
