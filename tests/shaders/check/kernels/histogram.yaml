Shaders: [{ Stage: Compute, Entry: main }]
DispatchParameters: { DispatchGroupCount: [2, 1, 1] }
Buffers:
  - { Name: In, Format: UInt32, FillSize: 4096, FillRandom: { Seed: 1 } }
  - { Name: Out, Format: UInt32, FillSize: 64 }
DescriptorSets:
  - Resources: [{ Name: In }, { Name: Out }]
