// Every kind of buffer, bound by name. Each shader model has its own operations for them.
// COMPILE buffers.dxil: -T cs_6_0
// COMPILE buffers.6_2.dxil: -T cs_6_2
// COMPILE buffers.6_9.dxil: -T cs_6_9
// COMPILE buffers.od.dxil: -T cs_6_6 -Od
struct Record { uint id; float3 place; };

uint Scale;
uint4 Rows[2];
ByteAddressBuffer Raw;
StructuredBuffer<Record> Records;
Buffer<float2> Pairs;
StructuredBuffer<uint> Pages[3] : register(t4, space1);
RWStructuredBuffer<uint4> Out;
RWBuffer<int2> TypedOut;
AppendStructuredBuffer<uint> Appended;

[numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint bytes, records, stride, pairs;
  Raw.GetDimensions(bytes);
  Records.GetDimensions(records, stride);
  Pairs.GetDimensions(pairs);
  Out[id] = uint4(bytes, records, stride, pairs) * (id + 1);
  // The second thread's last word lies past the end.
  Out[2 + id] = Raw.Load4(4 * id);
  Out[4 + id].xw = uint2(Records[id].place.z, Records[id].id);
  Out[6 + id].yz = uint2(Rows[id].z * Scale, Pages[NonUniformResourceIndex(2 - id)][id]);
  TypedOut[id] = Pairs[id + 1].yx * -2;
  Appended.Append(7);
}
