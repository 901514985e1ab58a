; Matrices in global variables, as `static` gives in newer compilers. It fills In[0] of the two Tiles
; with 2 and 3, and stores the one that In[1] names, and then a Single that is filled with 7.
; COMPILE static_matrices.dxil as main:

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.LinAlgMatrixC9M4N4U2S1 = type { i8* }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%struct.ByteAddressBuffer = type { i32 }
%struct.RWByteAddressBuffer = type { i32 }

@Tiles = internal global [2 x %dx.types.LinAlgMatrixC9M4N4U2S1] undef
@Single = internal global %dx.types.LinAlgMatrixC9M4N4U2S1 zeroinitializer

define void @main() {
  %1 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %2 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind zeroinitializer, i32 0, i1 false)
  %3 = call %dx.types.LinAlgMatrixC9M4N4U2S1 @dx.op.linAlgFillMatrix.mC9M4N4U2S1.f32(i32 -2147483636, float 7.0)
  store %dx.types.LinAlgMatrixC9M4N4U2S1 %3, %dx.types.LinAlgMatrixC9M4N4U2S1* @Single
  %4 = load %dx.types.LinAlgMatrixC9M4N4U2S1, %dx.types.LinAlgMatrixC9M4N4U2S1* @Single
  br label %5

; <label>:5
  %6 = phi i32 [ 0, %0 ], [ %22, %17 ]
  %7 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %2, %dx.types.ResourceProperties { i32 11, i32 0 })
  %8 = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32 139, %dx.types.Handle %7, i32 0, i32 undef, i8 1, i32 4)
  %9 = extractvalue %dx.types.ResRet.i32 %8, 0
  %10 = icmp ult i32 %6, %9
  br i1 %10, label %17, label %11

; <label>:11
  %12 = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32 139, %dx.types.Handle %7, i32 4, i32 undef, i8 1, i32 4)
  %13 = extractvalue %dx.types.ResRet.i32 %12, 0
  %14 = getelementptr inbounds [2 x %dx.types.LinAlgMatrixC9M4N4U2S1], [2 x %dx.types.LinAlgMatrixC9M4N4U2S1]* @Tiles, i32 0, i32 %13
  %15 = load %dx.types.LinAlgMatrixC9M4N4U2S1, %dx.types.LinAlgMatrixC9M4N4U2S1* %14, align 4, !tbaa !12
  %16 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %1, %dx.types.ResourceProperties { i32 4107, i32 0 })
  call void @dx.op.linAlgMatrixStoreToDescriptor.mC9M4N4U2S1(i32 -2147483628, %dx.types.LinAlgMatrixC9M4N4U2S1 %15, %dx.types.Handle %16, i32 0, i32 16, i32 0, i32 128)
  call void @dx.op.linAlgMatrixStoreToDescriptor.mC9M4N4U2S1(i32 -2147483628, %dx.types.LinAlgMatrixC9M4N4U2S1 %4, %dx.types.Handle %16, i32 128, i32 16, i32 0, i32 128)
  ret void

; <label>:17
  %18 = uitofp i32 %6 to float
  %19 = fadd fast float %18, 2.000000e+00
  %20 = call %dx.types.LinAlgMatrixC9M4N4U2S1 @dx.op.linAlgFillMatrix.mC9M4N4U2S1.f32(i32 -2147483636, float %19)
  %21 = getelementptr inbounds [2 x %dx.types.LinAlgMatrixC9M4N4U2S1], [2 x %dx.types.LinAlgMatrixC9M4N4U2S1]* @Tiles, i32 0, i32 %6
  store %dx.types.LinAlgMatrixC9M4N4U2S1 %20, %dx.types.LinAlgMatrixC9M4N4U2S1* %21, align 4
  %22 = add i32 %6, 1
  br label %5
}

declare %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32, %dx.types.Handle, i32, i32, i8, i32) #1

declare %dx.types.LinAlgMatrixC9M4N4U2S1 @dx.op.linAlgFillMatrix.mC9M4N4U2S1.f32(i32, float) #0

declare void @dx.op.linAlgMatrixStoreToDescriptor.mC9M4N4U2S1(i32, %dx.types.LinAlgMatrixC9M4N4U2S1, %dx.types.Handle, i32, i32, i32, i32) #0

declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) #2

declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1) #2

attributes #0 = { nounwind }
attributes #1 = { nounwind readonly }
attributes #2 = { nounwind readnone }

!dx.targetTypes = !{!0}
!llvm.ident = !{!1}
!dx.version = !{!2}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.entryPoints = !{!9}

!0 = !{%dx.types.LinAlgMatrixC9M4N4U2S1 undef, i32 9, i32 4, i32 4, i32 2, i32 1}
!1 = !{!"edited"}
!2 = !{i32 1, i32 10}
!3 = !{!"cs", i32 6, i32 10}
!4 = !{!5, !7, null, null}
!5 = !{!6}
!6 = !{i32 0, %struct.ByteAddressBuffer* undef, !"In", i32 0, i32 0, i32 1, i32 11, i32 0, null}
!7 = !{!8}
!8 = !{i32 0, %struct.RWByteAddressBuffer* undef, !"Out", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!9 = !{void ()* @main, !"main", null, !4, !10}
!10 = !{i32 0, i64 8589934608, i32 4, !11, i32 23, !15}
!11 = !{i32 32, i32 1, i32 1}
!12 = !{!13, !13, i64 0}
!13 = !{!"omnipotent char", !14, i64 0}
!14 = !{!"Simple C/C++ TBAA"}
!15 = !{i32 32, i32 0, i32 0}
