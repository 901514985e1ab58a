; Structs and arrays as values, which no DXC at hand writes: built with insertvalue, chosen by a
; branch, and copied through memory. Its Splat has a sign operand, but the old opcode.
; COMPILE aggregates.dxil as main-renumbered:
target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.LinAlgMatrixC4M4N4U2S1 = type { i8* }
%struct.RWByteAddressBuffer = type { i32 }
%Record = type { i16, [2 x i32], <2 x i32> }
%Holder = type { i32, %dx.types.LinAlgMatrixC4M4N4U2S1 }

define void @main() {
entry:
  %memory = alloca %Record
  %bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %out = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %id = call i32 @dx.op.flattenedThreadIdInGroup.i32(i32 96)
  %start = insertvalue %Record { i16 7, [2 x i32] [i32 10, i32 20], <2 x i32> <i32 30, i32 40> }, i32 %id, 1, 1
  %is_odd = trunc i32 %id to i1
  br i1 %is_odd, label %odd, label %joined

odd:
  %pair = insertvalue [2 x i32] [i32 50, i32 60], i32 %id, 0
  %changed = insertvalue %Record %start, [2 x i32] %pair, 1
  br label %joined

joined:
  %chosen = phi %Record [ %start, %entry ], [ %changed, %odd ]
  store %Record %chosen, %Record* %memory
  %second_place = getelementptr %Record, %Record* %memory, i32 0, i32 1, i32 1
  %second = load i32, i32* %second_place
  %copy = load %Record, %Record* %memory
  %array = extractvalue %Record %copy, 1
  %first = extractvalue [2 x i32] %array, 0
  %vector = extractvalue %Record %copy, 2
  %last = extractelement <2 x i32> %vector, i32 1
  %kept = extractvalue %Record %start, 1, 0
  %offset = shl i32 %id, 4
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %out, i32 %offset, i32 undef, i32 %first, i32 %second, i32 %last, i32 %kept, i8 15, i32 4)

  %tile = call %dx.types.LinAlgMatrixC4M4N4U2S1 @dx.op.linAlgFillMatrix.mC4M4N4U2S1.i16(i32 -2147483636, i1 false, i16 -2)
  %holder = insertvalue %Holder undef, %dx.types.LinAlgMatrixC4M4N4U2S1 %tile, 1
  %held = extractvalue %Holder %holder, 1
  call void @dx.op.linAlgMatrixStoreToDescriptor.mC4M4N4U2S1(i32 331, %dx.types.LinAlgMatrixC4M4N4U2S1 %held, %dx.types.Handle %out, i32 128, i32 16, i32 0, i32 16)
  ret void
}

declare i32 @dx.op.flattenedThreadIdInGroup.i32(i32)
declare void @dx.op.rawBufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8, i32)
declare %dx.types.LinAlgMatrixC4M4N4U2S1 @dx.op.linAlgFillMatrix.mC4M4N4U2S1.i16(i32, i1, i16)
declare void @dx.op.linAlgMatrixStoreToDescriptor.mC4M4N4U2S1(i32, %dx.types.LinAlgMatrixC4M4N4U2S1, %dx.types.Handle, i32, i32, i32, i32)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)

!dx.targetTypes = !{!0}
!dx.version = !{!1}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.resources = !{!3}
!dx.entryPoints = !{!6}

!0 = !{%dx.types.LinAlgMatrixC4M4N4U2S1 undef, i32 4, i32 4, i32 4, i32 2, i32 1}
!1 = !{i32 1, i32 10}
!2 = !{!"cs", i32 6, i32 10}
!3 = !{null, !4, null, null}
!4 = !{!5}
!5 = !{i32 0, %struct.RWByteAddressBuffer* undef, !"Out", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!6 = !{void ()* @main, !"main", null, !3, !7}
!7 = !{i32 0, i64 8598323216, i32 4, !8, i32 23, !9}
!8 = !{i32 4, i32 1, i32 1}
!9 = !{i32 4, i32 0, i32 0}
