# tilecheck exec fp8-conversion.yaml fp8-conversion.comp --device vulkan
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: Rows, Format: Hex8, Data: [
      0x40, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
      0x48, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
      0x50, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
      0x58, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] }
  - { Name: In, Format: Hex8, Data: [] }
  - { Name: Out, Format: UInt32, Data: [0, 0, 0, 0] }
  - { Name: Want, Format: UInt32, Data: [2, 4, 8, 16] }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Steps:
  - ConvertLayout:
      Format: Float8E4M3FN
      Rows: 4
      Columns: 16
      From: { Name: Rows, Layout: RowMajor }
      To: { Name: In, Layout: MulOptimal }
  - Dispatch: {}
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
