Shaders: [{ Stage: Compute, Entry: main }]
DispatchParameters: { DispatchGroupCount: [8, 8, 1] }
Buffers:
  - { Name: Sizes, Format: UInt32, Data: [1024, 0, 0, 0] }
  - { Name: A, Format: Half, FillSize: 2097152, FillValue: 0.5 }
  - { Name: B, Format: Half, FillSize: 2097152, FillValue: 1.5 }
  - { Name: C, Format: Float32, FillSize: 4194304 }
  - { Name: Want, Format: Float32, FillSize: 4194304, FillValue: 768 }
DescriptorSets: [{ Resources: [{ Name: Sizes }, { Name: A }, { Name: B }, { Name: C }] }]
Results: [{ Result: C, Rule: BufferExact, Actual: C, Expected: Want }]
