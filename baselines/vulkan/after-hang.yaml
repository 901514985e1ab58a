# tilecheck exec after-hang.yaml after-hang.frag --device vulkan --timeout 10
TilecheckVersion: 2
Shaders:
  - { Stage: Pixel, Entry: main }
Buffers:
  - { Name: In, Format: UInt32, FillSize: 260, FillValue: 1 }
  - { Name: Out, Format: UInt32, FillSize: 16 }
  - { Name: Want, Format: UInt32, Data: [90, 90, 90, 90] }
Steps:
  - Repeat:
      Count: 30
      Steps:
        - Dispatch:
            Rectangle: { Width: 2, Height: 2 }
            DescriptorSets:
              - Resources:
                  - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
                  - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Out, Rule: BufferExact, Actual: Out, Expected: Want }
