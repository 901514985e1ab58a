// Values that nothing set, and numbers that leave their range. Offset is a bound that the compiler cannot see.
// COMPILE values.dxil: -T cs_6_10 -enable-16bit-types -Wno-conversion
// COMPILE values.od.dxil: -T cs_6_10 -enable-16bit-types -Wno-conversion -Od
#include <dx/linalg.h>
using namespace dx::linalg;

enum Scenario {
  CopiedOnly, MaskedOff, PackedByHalves, NotSelected, AsAddress, AsCondition, ThroughWaveSum, ThroughShared,
  SetByElement, RaggedRows, RaggedColumnsTransposed, RaggedDepth, RaggedIntegerDepth, PastTheView, VectorInput,
  MatrixArray, MatrixArrayIndex, LocalIndex, ConstantIndex, Scan, ReadAbsentLane, MatrixByLane, MatrixByGroup,
  GroupRows, Reciprocal, GuardedReciprocal, SquareRoot, HalfProduct, MaskedSoftmax, LowestFloatMask,
  MaskTimesZero, CastToBytes, WaveSumOfHalves,
};

cbuffer Choice : register(b0) { uint Chosen; uint Offset; uint Stride; float Value; };
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
groupshared uint Words[32];
groupshared uint Copies[32];
groupshared half Halves[64];
groupshared int Integers[64];

using A = Matrix<ComponentType::F16, 8, 8, MatrixUse::A, MatrixScope::Wave>;
using B = Matrix<ComponentType::F16, 8, 8, MatrixUse::B, MatrixScope::Wave>;
using Sum = Matrix<ComponentType::F32, 8, 8, MatrixUse::Accumulator, MatrixScope::Wave>;
using IntegerA = Matrix<ComponentType::I32, 8, 8, MatrixUse::A, MatrixScope::Wave>;
using IntegerB = Matrix<ComponentType::I32, 8, 8, MatrixUse::B, MatrixScope::Wave>;
using GroupA = Matrix<ComponentType::F16, 8, 8, MatrixUse::A, MatrixScope::ThreadGroup>;
using Layer = Matrix<ComponentType::F16, 4, 8, MatrixUse::A, MatrixScope::Thread>;
static const MatrixLayoutEnum kRows = MatrixLayout::RowMajor;
static const uint kPrimes[5] = {2, 3, 5, 7, 11};

// Stores the elements whose row (0) or column (1) is below 5.
template <typename Tile>
void store_five(Tile tile, uint axis) {
  for (uint e = 0; e < tile.Length(); ++e) {
    const uint2 at = tile.GetCoordinate(e);
    if (at[axis] < 5) Out.Store(32 * at.x + 4 * at.y, (float)tile.Get(e));
  }
}

[WaveSize(8)] [numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex, uint group : SV_GroupID) {
  // The first Offset words, and as many rows of the tile, are written.
  if (id < Offset) Words[id] = id;
  for (uint i = id; i < 8 * Offset; i += 8) Halves[i] = 1;
  GroupMemoryBarrierWithGroupSync();
  const uint own = 4 * id;
  const float x = Value * (id == 3);
  switch (Chosen) {
    case CopiedOnly: Copies[id] = Words[id] + 1; if (id < Offset) Out.Store(own, Copies[id % 8]); break;
    case MaskedOff: Out.Store(own, Words[id] & Stride); break;
    case PackedByHalves:
      Words[id] = (Words[id] & 0xffff0000) | id;
      GroupMemoryBarrierWithGroupSync();
      Out.Store(own, Words[7 - id] << Stride); break;
    case NotSelected: { const uint word = Words[id]; Out.Store(own, select(id < Stride, word, 0u)); break; }
    case AsAddress: Out.Store(own, In.Load(Words[id] % 8 * 4) * Stride); break;
    case AsCondition: if (Words[id] > 3) Out.Store(own, 1); break;
    case ThroughWaveSum: { const uint sum = WaveActiveSum(Words[id]); if (id == 0) Out.Store(0, sum); break; }
    case ThroughShared:
      Copies[id] = Words[id];
      GroupMemoryBarrierWithGroupSync();
      if (id == 0) Out.Store(0, Copies[7]); break;
    case SetByElement: {
      Sum tile;
      for (uint t = 0; t < Stride; ++t) tile = Sum::Splat(t);
      for (uint e = 0; e < tile.Length(); ++e)
        if (tile.GetCoordinate(e).x < Offset) tile.Set(e, 1);
      tile.Store(Out, 0, 32, kRows); break;
    }
    case RaggedRows:
      store_five(Multiply<ComponentType::F32>(A::Load(Halves, 0, 8, kRows), B::Splat(1)), 0); break;
    case RaggedColumnsTransposed:
      store_five(Multiply<ComponentType::F32>(
          A::Splat(1), A::Load(Halves, 0, 8, kRows).Cast<ComponentType::F16, MatrixUse::B, true>()), 1);
      break;
    case RaggedDepth:
      Multiply<ComponentType::F32>(A::Splat(0), B::Load(Halves, 0, 8, kRows)).Store(Out, 0, 32, kRows); break;
    case RaggedIntegerDepth:
      Multiply(IntegerA::Splat(Stride), IntegerB::Load(Integers, 0, 8, kRows))
          .Store(Out, 0, 32, kRows);
      break;
    case PastTheView: A::Load(Halves, 0, 8, kRows).Store(Out, 4096 - 128, 32, kRows); break;
    case VectorInput: {
      vector<half, 8> input;
      [unroll] for (uint k = 0; k < 8; ++k) input[k] = Halves[8 * k];
      Out.Store(2 * own, Multiply<half>(Layer::Load<kRows>(In, 0, 16), input)); break;
    }
    case MatrixArray: {
      Sum tiles[8];
      for (uint t = 0; t < Offset; ++t) tiles[t] = Sum::Splat(t);
      tiles[Stride].Store(Out, 0, 32, kRows); break;
    }
    case MatrixArrayIndex: {
      Sum pair[2] = {Sum::Splat(1), Sum::Splat(2)};
      pair[Stride].Store(Out, 0, 32, kRows); break;
    }
    case LocalIndex: {
      uint list[8];
      for (uint j = 0; j < Offset; ++j) list[j] = j * id;
      Out.Store(own, list[Stride]); break;
    }
    case ConstantIndex: Out.Store(own, kPrimes[Stride]); break;
    case Scan: {
      uint sum = id;
      for (uint step = 1; step < 8; step *= 2) {
        const uint lower = WaveReadLaneAt(sum, id - step);
        if (id + Stride >= step) sum += lower;
      }
      Out.Store(own, sum); break;
    }
    case ReadAbsentLane: Out.Store(own, WaveReadLaneAt(id, Stride)); break;
    case MatrixByLane:
    case MatrixByGroup: {
      Sum tile = Sum::Splat(1);
      const Sum other = Sum::Load(In, 0, 32, kRows);
      if ((Chosen == MatrixByLane ? id : group) < Stride) tile = other;
      tile.Store(Out, 256 * group, 32, kRows); break;
    }
    case GroupRows: store_five(GroupA::Load(Halves, 0, 8, kRows), 0); break;
    case Reciprocal: Out.Store(own, 1 / (Value - x)); break;
    case GuardedReciprocal: Out.Store(own, select(id != Stride, 2 / (Value - x), 0.0f)); break;
    case SquareRoot: Out.Store(own, sqrt(x)); break;
    case HalfProduct: Out.Store<half>(own, (half)x * (half)Value); break;
    case MaskedSoftmax:
    case LowestFloatMask: {
      const float score = id < Stride ? x : Chosen == MaskedSoftmax ? -1.#INF : -3.4e38;
      const float weight = exp(score - WaveActiveMax(score));
      Out.Store(own, weight / WaveActiveSum(weight)); break;
    }
    case MaskTimesZero:
      Multiply<ComponentType::F32>(A::Splat((half)-1.#INF), B::Splat((half)Value)).Store(Out, 0, 32, kRows); break;
    case CastToBytes: Sum::Splat(Value).Cast<ComponentType::I8>().Store(Out, 0, 16, kRows); break;
    case WaveSumOfHalves: Out.Store<half>(own, WaveActiveSum((half)Value)); break;
  }
}
