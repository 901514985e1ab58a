TilecheckVersion: 1
Shaders:
  - { Stage: Compute, Entry: main }
DispatchParameters: { DispatchGroupCount: [4, 1, 1] }
Buffers:
  - { Name: Weights, Format: Half, FillSize: 384, FillRandom: { Seed: 1 } }
  - { Name: Features, Format: Half, FillSize: 4096, FillRandom: { Seed: 2, Min: 0, Max: 1 } }
  - { Name: Colours, Format: Half, FillSize: 2048 }
DescriptorSets:
  - Resources: [{ Name: Weights }, { Name: Features }, { Name: Colours }]
