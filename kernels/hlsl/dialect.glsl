#version 450
// glslang has cooperative matrices only in GLSL. This lets the two kernels that use them share the
// prelude, the access to tensors and gemm's epilogue with the kernels in HLSL.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#define float4 vec4
#define double4 dvec4
#define uint2 uvec2
#define uint4 uvec4

#define asfloat uintBitsToFloat
#define asuint floatBitsToUint
#define f16tof32(code) unpackHalf2x16(code).x
#define rsqrt inversesqrt
#define InterlockedAnd atomicAnd
#define InterlockedOr atomicOr

#define BUFFER(Element, name, index) \
  layout(binding = index) buffer Buffer##index { Element name[]; }
#define EACH(i, count) [[unroll]] for (uint i = 0; i < (count); i++)

layout(local_size_x = BLOCK) in;
#define THIS_BLOCK (gl_WorkGroupID.y * GRID_WIDTH + gl_WorkGroupID.x)

// One instruction adds UNIT_M x UNIT_K times UNIT_K x UNIT_N.
#define Left coopmat<float16_t, gl_ScopeSubgroup, UNIT_M, UNIT_K, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, UNIT_K, UNIT_N, gl_MatrixUseB>
#define Sum coopmat<float, gl_ScopeSubgroup, UNIT_M, UNIT_N, gl_MatrixUseAccumulator>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor
