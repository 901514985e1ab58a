// Plain integer arithmetic in branches and a loop, from a random program. The expected values are
// those of the same lines compiled as C++.
//
// Mesa 26.2.3: threads 3 and 7 are wrong, unless GALLIVM_PERF=nopt turns LLVM's optimiser off
#version 460
#pragma tilecheck threads 8
#pragma tilecheck binding 0 view u0
layout(local_size_x = 8) in;
layout(binding = 0) buffer Output { uint result[]; };

void main() {
  uint v_1 = 0u;
  uint v_2 = 0u;
  uint v_25 = 0u;
  uint v_26 = 0u;
  uint v_27 = 0u;
  uint v_28 = 0u;
  uint v_30 = 0u;
  uint v_33 = 0u;
  uint v_34 = 0u;
  uint v_35 = 0u;
  uint v_37 = 0u;
  uint v_38 = 0u;
  uint v_41 = 0u;
  uint v_42 = gl_GlobalInvocationID.x;
  uint v_43 = gl_WorkGroupID.x;
  uint v_44 = 1u * 31u;
  uint v_45 = v_44 + 0u;
  uint v_46 = min(40u, 1u);
  uint v_47 = 40u - v_46;
  bool goes_to_1_ = false;
  bool goes_to_9_ = false;
  bool goes_to_10_ = false;
  bool goes_to_11_ = false;
  bool goes_to_12_ = false;
  if (((v_42 % 4u) * v_46) == 0u) {
    v_1 = v_47;
    v_2 = v_45;
    goes_to_1_ = true;
  } else if (((v_42 % 4u) * v_46) == 1u) {
    v_35 = v_47;
    goes_to_12_ = true;
  } else if (((v_42 % 4u) * v_46) == 2u) {
    v_1 = v_47;
    v_2 = v_45;
    goes_to_1_ = true;
  } else {
    v_25 = v_47;
    v_26 = v_45;
    goes_to_9_ = true;
  }
  if (goes_to_1_) {
    uint v_48 = (v_2 * 31u) + 1u;
    uint v_49 = min(v_1, 1u);
    uint v_50 = v_1 - v_49;
    uint v_51 = 77u % 4u;
    if ((v_51 * v_49) == 2u) {
      v_27 = v_50;
      v_28 = v_48;
      goes_to_10_ = true;
    } else if ((v_51 * v_49) == 1u) {
    } else {
    }
  }
  if (goes_to_9_) {
    uint v_77 = (v_26 * 31u) + 9u;
    uint v_78 = min(v_25, 1u);
    uint v_79 = v_25 - v_78;
    if (((v_43 % 2u) * v_78) == 0u) {
      v_27 = v_79;
      v_28 = v_77;
      goes_to_10_ = true;
    } else {
      v_27 = v_79;
      v_28 = v_77;
      goes_to_10_ = true;
    }
  }
  if (goes_to_10_) {
    uint v_81 = min(v_27, 1u);
    uint v_82 = v_27 - v_81;
    if (((v_28 % 2u) * v_81) == 0u) {
      v_30 = v_82;
      v_33 = v_43;
      v_34 = v_43;
      goes_to_11_ = true;
    } else {
      v_30 = v_82;
      v_33 = 77u;
    }
  }
  if (goes_to_11_) {
    for (;;) {
      uint v_84 = min(v_30, 1u);
      uint v_85 = v_30 - v_84;
      uint v_86 = 77u % 3u;
      if ((v_86 * v_84) == 0u) {
        v_35 = v_85;
        goes_to_12_ = true;
        break;
      } else if ((v_86 * v_84) == 1u) {
        v_41 = v_33;
        break;
      }
      v_30 = v_85;
      v_33 = v_34;
      v_34 = 77u;
    }
  }
  if (goes_to_12_) {
    uint v_88 = v_35 - min(v_35, 1u);
    v_37 = v_88;
  }
  uint v_89 = ((((((v_38 * 31u) + 13u) * 31u) + 77u) * 31u) + v_37) * 31u;
  uint v_90 = ((((((v_89 + v_42) * 31u) + v_38) * 31u) + 77u) * 31u) + v_41;
  uint v_91 = ((((((v_90 * 31u) + 77u) * 31u) + v_41) * 31u) + 77u) * 31u;
  result[v_42] = ((((v_91 + 77u) * 31u) + v_43) * 31u) + v_42;
}
