// More group-shared memory than the default limit.
// COMPILE group_shared_limit.dxil: -T cs_6_10
RWStructuredBuffer<uint> Out : register(u0);
groupshared uint Large[10000];

[GroupSharedLimit(49152)] [numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Large[9999 * id] = 5 + id;
  GroupMemoryBarrierWithGroupSync();
  Out[id] = Large[9999 * (1 - id)];
}
