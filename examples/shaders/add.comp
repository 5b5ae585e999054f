#version 450

layout(local_size_x_id = 0) in;                      // The suite's `block` sets it.
layout(constant_id = 1) const uint PER_THREAD = 1;   // The knob of this name sets it.

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Scalars { uint n; };

void main() {
  uint i = gl_WorkGroupID.x * gl_WorkGroupSize.x * PER_THREAD + gl_LocalInvocationID.x;
  for (uint step = 0; step < PER_THREAD; step++, i += gl_WorkGroupSize.x) {
    if (i < n) c[i] = a[i] + b[i];
  }
}
