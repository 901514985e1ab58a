; DXC's output for accumulate.hlsl, edited to take the target type from AccumulateToMemory.
; COMPILE accumulate.bitwise.dxil as main-bitwise:

target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.LinAlgMatrixC8M16N16U2S1 = type { i8* }
%struct.ByteAddressBuffer = type { i32 }
%struct.RWByteAddressBuffer = type { i32 }

@"\01?Sums@@3PA$f16@A" = external addrspace(3) global [256 x half], align 2

define void @main() {
  %1 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %2 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind zeroinitializer, i32 0, i1 false)
  %3 = call i32 @dx.op.flattenedThreadIdInGroup.i32(i32 96)
  %4 = getelementptr [256 x half], [256 x half] addrspace(3)* @"\01?Sums@@3PA$f16@A", i32 0, i32 %3
  store half 0xH0000, half addrspace(3)* %4, align 2, !tbaa !12
  %5 = add i32 %3, 128
  %6 = getelementptr [256 x half], [256 x half] addrspace(3)* @"\01?Sums@@3PA$f16@A", i32 0, i32 %5
  store half 0xH0000, half addrspace(3)* %6, align 2, !tbaa !12
  call void @dx.op.barrier(i32 80, i32 9)
  %7 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %2, %dx.types.ResourceProperties { i32 11, i32 0 })
  %8 = call %dx.types.LinAlgMatrixC8M16N16U2S1 @dx.op.linAlgMatrixLoadFromDescriptor.mC8M16N16U2S1(i32 -2147483634, %dx.types.Handle %7, i32 0, i32 32, i32 0, i32 128)
  call void @dx.op.linAlgMatrixAccumulateToMemory.mC8M16N16U2S1.f16(i32 -2147483620, %dx.types.LinAlgMatrixC8M16N16U2S1 %8, half addrspace(3)* getelementptr inbounds ([256 x half], [256 x half] addrspace(3)* @"\01?Sums@@3PA$f16@A", i32 0, i32 0), i32 0, i32 16, i32 0)
  call void @dx.op.barrier(i32 80, i32 9)
  %9 = load half, half addrspace(3)* %4, align 2, !tbaa !12
  %10 = shl i32 %3, 1
  %11 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %1, %dx.types.ResourceProperties { i32 4107, i32 0 })
  call void @dx.op.rawBufferStore.f16(i32 140, %dx.types.Handle %11, i32 %10, i32 undef, half %9, half undef, half undef, half undef, i8 1, i32 2)
  ret void
}

declare i32 @dx.op.flattenedThreadIdInGroup.i32(i32) #0

declare void @dx.op.barrier(i32, i32) #1

declare void @dx.op.rawBufferStore.f16(i32, %dx.types.Handle, i32, i32, half, half, half, half, i8, i32) #2

declare %dx.types.LinAlgMatrixC8M16N16U2S1 @dx.op.linAlgMatrixLoadFromDescriptor.mC8M16N16U2S1(i32, %dx.types.Handle, i32, i32, i32, i32) #2

declare void @dx.op.linAlgMatrixAccumulateToMemory.mC8M16N16U2S1.f16(i32, %dx.types.LinAlgMatrixC8M16N16U2S1, half addrspace(3)*, i32, i32, i32) #2

declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) #0

declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1) #0

attributes #0 = { nounwind readnone }
attributes #1 = { noduplicate nounwind }
attributes #2 = { nounwind }

!dx.targetTypes = !{!0}
!llvm.ident = !{!1}
!dx.version = !{!2}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.entryPoints = !{!9}

!0 = !{%dx.types.LinAlgMatrixC8M16N16U2S1 undef, i32 8, i32 16, i32 16, i32 2, i32 1}
!1 = !{!"dxc(private) 1.10.0.0 (edited, 00000000)"}
!2 = !{i32 1, i32 10}
!3 = !{!"cs", i32 6, i32 10}
!4 = !{!5, !7, null, null}
!5 = !{!6}
!6 = !{i32 0, %struct.ByteAddressBuffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i32 0, null}
!7 = !{!8}
!8 = !{i32 0, %struct.RWByteAddressBuffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!9 = !{void ()* @main, !"main", null, !4, !10}
!10 = !{i32 0, i64 8598323248, i32 4, !11}
!11 = !{i32 128, i32 1, i32 1}
!12 = !{!13, !13, i64 0}
!13 = !{!"half", !14, i64 0}
!14 = !{!"omnipotent char", !15, i64 0}
!15 = !{!"Simple C/C++ TBAA"}
