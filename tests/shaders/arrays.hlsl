// Local, static, constant and group-shared arrays, all indexed at run time.
// COMPILE arrays.dxil: -T cs_6_0
// COMPILE arrays.od.dxil: -T cs_6_6 -Od
// COMPILE arrays.vectors.dxil: -T cs_6_9
RWStructuredBuffer<uint> Out : register(u0);

struct Item { uint key; float3 place; double weight; };
static const uint kTable[2][3] = {{2, 3, 5}, {7, 11, 13}};
static uint Counts[4] = {10, 20, 30, 40};
groupshared Item Items[4];

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex, uint group : SV_GroupID) {
  uint start = (group * 4 + id) * 4;
  Out[start] = kTable[id % 2][(id + group) % 3];

  // Each thread of each group starts from its own copy.
  Counts[id] += 1 + group;
  Out[start + 1] = Counts[id] * 100 + Counts[(id + 1) % 4];

  uint squares[6];
  [loop] for (uint i = 0; i < 6; ++i) squares[i] = (i + id) * (i + id);
  Out[start + 2] = squares[5 - id - group];

  Item item = {id + 1, float3(id, 10 * id, 100 * id), 1000.0 * (group + 1)};
  Items[id] = item;
  GroupMemoryBarrierWithGroupSync();
  Item other = Items[3 - id];
  Out[start + 3] = other.key + (uint)other.place[id % 3] + (uint)other.weight;
}
