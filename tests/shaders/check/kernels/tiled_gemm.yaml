Shaders: [{ Stage: Compute, Entry: main }]
DispatchParameters: { DispatchGroupCount: [2, 1, 1] }
Buffers:
  - { Name: Left, Format: Half, FillSize: 4096, FillRandom: { Seed: 1 } }
  - { Name: Right, Format: Half, FillSize: 2048, FillRandom: { Seed: 2 } }
  - { Name: Out, Format: Float32, FillSize: 8192 }
DescriptorSets:
  - Resources: [{ Name: Left }, { Name: Right }, { Name: Out }]
