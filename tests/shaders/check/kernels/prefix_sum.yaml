Shaders: [{ Stage: Compute, Entry: main }]
DispatchParameters: { DispatchGroupCount: [2, 1, 1] }
Buffers:
  - { Name: In, Format: UInt32, FillSize: 1024, FillRandom: { Seed: 1 } }
  - { Name: Out, Format: UInt32, FillSize: 2048 }
DescriptorSets:
  - Resources: [{ Name: In }, { Name: Out }]
