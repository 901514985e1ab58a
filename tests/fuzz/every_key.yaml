# Something for the fuzzer to damage that has the keys which the examples lack.
TilecheckVersion: 1
Shaders:
  - { Stage: Compute, Entry: main, GroupSharedRules: Current }
Buffers:
  - { Name: In, Format: Half, FillSize: 256, FillRandom: { Seed: 1, Min: -2, Max: 2, WholeNumbers: true } }
  - { Name: Out, Format: Float32, FillSize: 512, FillValue: 1.5 }
  - { Name: Outer, Format: Hex8, FillSize: 1024 }
  - { Name: Plain, Format: Float32, Channels: 4, FillSize: 128 }
  - { Name: Constants, Format: UInt32, Data: &pair [4, 5] }
  - { Name: Pair, Format: Int32, Stride: 4, Data: *pair }
  - { Name: Pages, Format: Float8E4M3FN, ArraySize: 2, Data: [[1, 2, 3, 448], [nan, 0.5, -0, 8]] }
  - { Name: File, Format: Hex32, DataFile: ../shaders/quads.dxil }
  - { Name: Reals, Format: BFloat16, Data: [1, -inf, 1e-40] }
Steps:
  - Dispatch:
      Shader: ../shaders/matrix_operations.dxil
      DispatchGroupCount: [2, 1, 1]
      DescriptorSets:
        - Resources:
            - { Name: In, Offset: 128, Length: 64 }
            - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
            - { Name: Outer, ShaderName: Outer, HasCounter: false }
  - ConvertLayout:
      Format: Float32
      Rows: 4
      Columns: 8
      From: { Name: Outer, Layout: OuterProductOptimal, Offset: 0 }
      To: { Name: Plain, Layout: ColMajor, Stride: 16 }
  - Dispatch:
      Shader: ../shaders/root_signature.dxil
      DescriptorSets:
        - Resources:
            - { Name: Pair, Kind: StructuredBuffer, DirectXBinding: { Register: 1, Space: 0 } }
            - { Name: Pair, Kind: StructuredBuffer, DirectXBinding: { Register: 0, Space: 0 } }
            - { Name: File, Kind: ByteAddressBuffer, HeapIndex: 9 }
            - { Name: Pages, Kind: StructuredBuffer, HeapIndex: 4 }
      RuntimeSettings:
        DirectX:
          RootParameters:
            - { Kind: Constant, Name: Constants }
            - { Kind: RootDescriptor, Resource: { Name: Pair, Kind: StructuredBuffer } }
            - { Kind: DescriptorTable }
            - { Kind: RootDescriptor, Resource: { Name: Out, Kind: RWStructuredBuffer, Offset: 256 } }
Results:
  - { Result: Exact, Rule: BufferExact, Actual: Pages, Expected: Pages }
  - { Result: Near, Rule: BufferFloatULP, ULPT: 2, ZeroTolerance: 0.1, Actual: Reals, Expected: Reals }
  - { Result: Close, Rule: BufferFloatEpsilon, Epsilon: 0.5, DenormMode: FTZ, Actual: Out, Expected: Plain }
  - Result: Either
    Rule: BufferAlternatives
    Actual: Pair
    Expected: Constants
    Elements:
      - { Offset: 0, Format: Half, OneOf: [1, 2], AnyNaN: true }
      - { Offset: 4, Between: [0, 9] }
