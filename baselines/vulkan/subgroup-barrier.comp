// A control barrier of subgroup scope waits for that subgroup alone (SPIR-V, OpControlBarrier), so
// the others need not reach it. lavapipe abandons the subgroup at its second barrier.
//
// Mesa 26.2.3: 0xa, 0
#version 460
#pragma tilecheck threads 16
#pragma tilecheck binding 0 view u0
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Block { uint words[]; };

void main() {
  if (gl_SubgroupID == 0u) {
    subgroupBarrier();
    words[0] = 0xau;
    subgroupBarrier();
    words[1] = 0xbu;
  }
}
