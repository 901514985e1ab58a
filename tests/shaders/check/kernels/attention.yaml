Shaders: [{ Stage: Compute, Entry: main }]
DispatchParameters: { DispatchGroupCount: [2, 1, 1] }
Buffers:
  - { Name: Q, Format: Half, FillSize: 2048, FillRandom: { Seed: 1 } }
  - { Name: K, Format: Half, FillSize: 2048, FillRandom: { Seed: 2 } }
  - { Name: V, Format: Half, FillSize: 2048, FillRandom: { Seed: 3 } }
  - { Name: Out, Format: Float32, FillSize: 4096 }
DescriptorSets:
  - Resources: [{ Name: Q }, { Name: K }, { Name: V }, { Name: Out }]
