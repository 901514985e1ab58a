---
TilecheckVersion: 1
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: Trained, Format: Half, FillSize: 64, FillRandom: { Seed: 1 } }
  - { Name: Weights, Format: Half, Data: [] }
  - { Name: Out, Format: Half, FillSize: 8 }
DescriptorSets:
  - Resources: [{ Name: Weights }, { Name: Out }]
Steps:
  - ConvertLayout:
      Format: Half
      Rows: 4
      Columns: 8
      From: { Name: Trained, Layout: RowMajor }
      To: { Name: Weights, Layout: MulOptimal }
  - Dispatch: {}
...
