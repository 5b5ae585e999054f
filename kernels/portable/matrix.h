// Row-major matrices, read and written four neighbours at a time. Inputs are of TYPE and outputs of
// OUT_TYPE. What lies outside a matrix reads as zero and is never written, so tiles may overhang.

typedef STORED(TYPE) Element;
typedef STORED(OUT_TYPE) OutElement;
typedef PACK_OF(real, 4) Quad;
typedef PACK_OF(Element, 4) ElementQuad;
typedef PACK_OF(OutElement, 4) OutQuad;

// Where a matrix lies in its tensor, in elements. A tensor starts at a multiple of any quad's size.
typedef struct {
  u64 first;
  u64 pitch;
  u32 rows;
  u32 columns;
} Window;

typedef struct {
  GLOBAL const Element* tensor;
  Window window;
} Matrix;

// How many of the four elements from [row, column] on are inside.
FUNCTION u32 count_inside(Window window, u32 row, u32 column) {
  return row < window.rows && column < window.columns ? smaller(window.columns - column, 4) : 0;
}
FUNCTION u64 index_in(Window window, u32 row, u32 column) {
  return window.first + row * window.pitch + column;
}
FUNCTION bool quads_are_aligned(Window window) { return (window.first | window.pitch) % 4 == 0; }

// Elements stay as they are stored: widening them here would wait for the load. `column` is a
// multiple of 4, here and below.
FUNCTION ElementQuad read_quad(Matrix matrix, u32 row, u32 column) {
  const u32 count = count_inside(matrix.window, row, column);
  const u64 index = index_in(matrix.window, row, column);
  if (count == 4 && quads_are_aligned(matrix.window)) {
    return *(GLOBAL const ElementQuad*)(matrix.tensor + index);
  }
  ElementQuad quad;
  EACH(l, 4) quad.lane[l] = l < count ? matrix.tensor[index + l] : (Element)0;
  return quad;
}

FUNCTION void write_quad(GLOBAL OutElement* tensor, Window window, u32 row, u32 column, Quad quad) {
  const u32 count = count_inside(window, row, column);
  const u64 index = index_in(window, row, column);
  OutQuad stored;
  EACH(l, 4) stored.lane[l] = NARROW(OUT_TYPE, quad.lane[l]);
  if (count == 4 && quads_are_aligned(window)) {
    *(GLOBAL OutQuad*)(tensor + index) = stored;
  } else {
    EACH(l, 4) if (l < count) tensor[index + l] = stored.lane[l];
  }
}
