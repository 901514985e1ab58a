// Copies the whole of one view to another.
// COMPILE copy.dxil: -T cs_6_0
// COMPILE copy.add.dxil: -T cs_6_0 -E add
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  uint bytes;
  In.GetDimensions(bytes);
  for (uint at = 0; at < bytes; at += 4)
    Out.Store(at, In.Load(at));
}

// Each group adds one word.
[numthreads(1, 1, 1)]
void add(uint group : SV_GroupID) { Out.Store(group * 4, Out.Load(group * 4) + In.Load(group * 4)); }
