// Reading tensors in any format up to f32, by its number. A format is a constant wherever these are
// inlined, so only its own branch is compiled. Codes for NaN and infinity are not decoded.

#define FORMAT_f32 0
#define FORMAT_f16 1
#define FORMAT_bf16 2
#define FORMAT_i8 3
#define FORMAT_f8e4m3 4
#define FORMAT_f8e5m2 5
#define FORMAT_f8e8m0 6
#define FORMAT_i4 7
#define FORMAT_f4e2m1 8
#define FORMAT_OF(type) JOIN(FORMAT_, type)

typedef unsigned char u8;

FUNCTION u32 bits_in(u32 format) {
  return format == FORMAT_f32 ? 32 : format <= FORMAT_bf16 ? 16 : format < FORMAT_i4 ? 8 : 4;
}

// It needs no subnormal f32, which a device may flush.
FUNCTION real small_float(u32 code, u32 exponent_bits, u32 fraction_bits) {
  const u32 bits = exponent_bits + fraction_bits;
  const u32 bias = (1u << (exponent_bits - 1)) - 1;
  const u32 magnitude = code & ((1u << bits) - 1);
  const real normal = FLOAT_OF_BITS((magnitude << (23 - fraction_bits)) + ((127 - bias) << 23));
  const real tiny = 2 * normal - FLOAT_OF_BITS((128 - bias) << 23);
  const real value = magnitude >> fraction_bits != 0 ? normal : tiny;
  return FLOAT_OF_BITS(BITS_OF_FLOAT(value) | code >> bits << 31);
}

// Here and below, the code is in the low bits, and those above it may be anything.
FUNCTION int integer_of(u32 format, u32 code) {
  const u32 sign = 1u << (bits_in(format) - 1);
  return (int)((code & (2 * sign - 1)) ^ sign) - (int)sign;
}

FUNCTION real value_of(u32 format, u32 code) {
  switch (format) {
    case FORMAT_f32: return FLOAT_OF_BITS(code);
    case FORMAT_f16: return widen_f16((u16)code);
    case FORMAT_bf16: return widen_bf16((u16)code);
    case FORMAT_f8e4m3: return small_float(code, 4, 3);
    case FORMAT_f8e5m2: return small_float(code, 5, 2);
    case FORMAT_f4e2m1: return small_float(code, 2, 1);
    case FORMAT_f8e8m0:
      return FLOAT_OF_BITS((code & 0xffu) != 0 ? (code & 0xffu) << 23 : 0x400000u);
    default: return (real)integer_of(format, code);
  }
}

// The index counts values, not bytes.
FUNCTION real value_at(u32 format, GLOBAL const u8* tensor, u64 index) {
  switch (bits_in(format)) {
    case 32: return value_of(format, ((GLOBAL const u32*)tensor)[index]);
    case 16: return value_of(format, ((GLOBAL const u16*)tensor)[index]);
    case 8: return value_of(format, tensor[index]);
    default: return value_of(format, (u32)tensor[index / 2] >> (u32)(index % 2 * 4));
  }
}
