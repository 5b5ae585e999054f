// An NHWC image seen as the left matrix of a convolution, which is never built: a row for each
// output pixel, and a column for each filter tap and channel of one group.

typedef struct {
  GLOBAL const Element* image;  // The group's first channel.
  u32 pixels;                   // batch x p x q
  u32 depth;                    // r x s x group_c
  u32 h, w, c, group_c, s, p, q, stride, pad, dilation;
} Patches;

// The index in the image of [pixel, column], or NOWHERE in the padding and outside the matrix.
#define NOWHERE (~(u64)0)
FUNCTION u64 index_in_image(Patches patches, u32 pixel, u32 column) {
  const u32 line = pixel / patches.q;
  const u32 tap = column / patches.group_c;
  // Above and left of the image these wrap round, so one comparison finds both edges.
  const u32 y =
      line % patches.p * patches.stride + tap / patches.s * patches.dilation - patches.pad;
  const u32 x =
      pixel % patches.q * patches.stride + tap % patches.s * patches.dilation - patches.pad;
  const u64 place = ((u64)(line / patches.p) * patches.h + y) * patches.w + x;
  const bool inside =
      pixel < patches.pixels && column < patches.depth && y < patches.h && x < patches.w;
  return inside ? place * patches.c + column % patches.group_c : NOWHERE;
}

// WHOLE_QUADS says that group_c is a multiple of 4, so that a quad is aligned and within one tap.
FUNCTION ElementQuad read_patches(Patches patches, u32 pixel, u32 column) {
  ElementQuad quad;
  EACH(l, 4) quad.lane[l] = 0;
  if (WHOLE_QUADS) {
    const u64 index = index_in_image(patches, pixel, column);
    if (index != NOWHERE) quad = *(GLOBAL const ElementQuad*)(patches.image + index);
  } else {
    EACH(l, 4) {
      const u64 index = index_in_image(patches, pixel, column + l);
      if (index != NOWHERE) quad.lane[l] = patches.image[index];
    }
  }
  return quad;
}

#define LEFT Patches
#define READ_LEFT read_patches
