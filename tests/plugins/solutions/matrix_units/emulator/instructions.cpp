#include "instructions.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include <assay/dtype.hpp>

namespace assay::emulator {
namespace {

using Threads = std::span<Thread>;

void require(bool holds, const Instruction& instruction, const char* fault) {
  if (!holds) throw Failed(instruction.opcode + ": " + fault);
}

/// One operand of one thread: its registers, end to end.
struct Bytes {
  std::array<char, 32> data{};
  size_t size = 0;

  template <class Type>
  Type get(size_t i = 0) const {
    Type value;
    std::memcpy(static_cast<void*>(&value), &data.at(i * sizeof value), sizeof value);
    return value;
  }
  template <class Type>
  Bytes& add(Type value) {
    std::memcpy(&data.at(size), &value, sizeof value);
    size += sizeof value;
    return *this;
  }
};

Bytes read(const Instruction& instruction, const Thread& thread, size_t operand) {
  Bytes bytes;
  for (const Instruction::Term& term : instruction.operands.at(operand)) {
    if (!term.is_register) return bytes.add(term.number);
    const Register& from = thread.registers[term.number];
    require(from.constraint[0] != '=', instruction, "it reads a register that is only an output");
    std::memcpy(&bytes.data.at(bytes.size), from.address, from.bytes);
    bytes.size += from.bytes;
  }
  return bytes;
}

void write(const Instruction& instruction, const Thread& thread, const Bytes& result) {
  size_t done = 0;
  for (const Instruction::Term& term : instruction.operands.at(0)) {
    const Register& to = thread.registers[term.number];
    require(to.constraint[0] == '=' || to.constraint[0] == '+', instruction, "it writes an input");
    std::memcpy(to.address, &result.data.at(done), to.bytes);
    done += to.bytes;
  }
  require(done == result.size, instruction, "its result has another size");
}

char* shared_chunk(const Instruction& instruction, const Memory& memory, uint32_t address) {
  require(address % 16 == 0, instruction, "a shared address is not aligned");
  require(address + 16ULL <= memory.shared.size(), instruction, "it leaves the shared memory");
  return &memory.shared[address];
}

double element_of(const Bytes& bytes, Format format, size_t i) {
  switch (format) {
    case Format::f16: return bytes.get<Float16>(i);
    case Format::bf16: return bytes.get<BFloat16>(i);
    case Format::tf32: return std::bit_cast<float>(bytes.get<uint32_t>(i) & 0xffffe000U);
    case Format::f32: return bytes.get<float>(i);
    case Format::i8: return bytes.get<int8_t>(i);
    case Format::e4m3: return bytes.get<Float8E4M3>(i);
    case Format::e5m2: return bytes.get<Float8E5M2>(i);
    case Format::i32: return bytes.get<int32_t>(i);
    default: return bytes.get<double>(i);
  }
}

size_t size_of(Format format) {
  if (format == Format::i8 || format == Format::e4m3 || format == Format::e5m2) return 1;
  return format == Format::f64 ? 8 : format == Format::f16 || format == Format::bf16 ? 2 : 4;
}

struct Matrix {
  std::array<std::array<double, 32>, 32> at;

  Matrix(const Instruction& instruction, Threads lanes, size_t operand, Format format,
         Layout layout, size_t elements) {
    std::array<uint32_t, 32> given{};
    size_t count = 0;
    for (unsigned lane = 0; lane < lanes.size(); ++lane) {
      const Bytes bytes = read(instruction, lanes[lane], operand);
      for (unsigned i = 0; i < bytes.size / size_of(format); ++i) {
        const auto [row, column] = layout(lane, i);
        const double value = element_of(bytes, format, i);
        const bool is_copy = (given.at(row) >> column & 1U) != 0;
        require(!is_copy || at[row][column] == value, instruction, "two lanes' copies differ");
        count += is_copy ? 0 : 1;
        given[row] |= 1U << column;
        at[row].at(column) = value;
      }
    }
    require(count == elements, instruction, "an operand has another size");
  }
};

/// Tensor cores truncate their sums, which is the harder case for a bound on the error.
float truncated(double value) {
  const auto nearest = static_cast<float>(value);
  return std::abs(nearest) > std::abs(value) ? std::nextafter(nearest, 0.0F) : nearest;
}

void multiply(const Instruction& self, Threads lanes, const Memory& /*memory*/) {
  const Product& shape = *self.product;
  const Format sums = shape.inputs == Format::f64  ? Format::f64
                      : shape.inputs == Format::i8 ? Format::i32
                                                   : Format::f32;
  const Matrix a(self, lanes, 1, shape.inputs, shape.a, shape.m * shape.k);
  const Matrix b(self, lanes, 2, shape.inputs, shape.b, shape.k * shape.n);
  const Matrix c(self, lanes, 3, sums, shape.c, shape.m * shape.n);
  const bool is_gfx11 = shape.opcode.ends_with("_w32");
  const size_t sums_in_lane = size_t{shape.m} * shape.n / lanes.size();
  for (unsigned lane = 0; lane < lanes.size(); ++lane) {
    Bytes d;
    for (unsigned i = 0; i < sums_in_lane; ++i) {
      const auto [row, column] = shape.c(lane, i);
      double sum = c.at[row][column];
      double least = sum;
      for (unsigned k = 0; k < shape.k; ++k) {
        sum += a.at[row][k] * b.at[k][column];
        least = std::min(least, a.at[row][k] * b.at[k][column]);
      }
      require(!is_gfx11 || least >= 0, self, "RDNA 3 would add a negative term inexactly");
      if (sums == Format::i32) {
        d.add(static_cast<int32_t>(sum));
      } else {
        sums == Format::f64 ? d.add(sum) : d.add(truncated(sum));
      }
    }
    write(self, lanes[lane], d);
  }
}

/// Four matrices of 8 x 8. Lane 8 i + r gives the address of row r of matrix i, and lanes 4 r to
/// 4 r + 3 get that row in their register i; or that column, with .trans.
void load_matrices(const Instruction& self, Threads lanes, const Memory& memory) {
  std::array<std::array<uint16_t, 8>, 32> rows{};
  std::array<uint32_t, 4> banks{};
  for (unsigned lane = 0; lane < 32; ++lane) {
    const auto address = read(self, lanes[lane], 1).get<uint32_t>();
    std::memcpy(rows[lane].data(), shared_chunk(self, memory, address), 16);
    banks[lane / 8] |= 1U << (address / 16 % 8);
  }
  // A card would only be slower, but the kernels claim to have none.
  require(std::ranges::count(banks, 0xffU) == 4, self, "it has a bank conflict");

  const bool transposes = self.opcode.find(".trans") != std::string::npos;
  for (unsigned lane = 0; lane < 32; ++lane) {
    Bytes result;
    for (unsigned at = 0; at < 8; ++at) {
      const unsigned first = at / 2 * 8;
      const unsigned along = lane % 4 * 2 + at % 2;
      result.add(transposes ? rows[first + along][lane / 4] : rows[first + lane / 4][along]);
    }
    write(self, lanes[lane], result);
  }
}

/// shfl.sync.bfly takes a value and a mask of lanes; ds_bpermute four times a lane, and a value.
void shuffle(const Instruction& self, Threads lanes, const Memory& /*memory*/) {
  const bool butterfly = self.opcode.starts_with("shfl");
  std::array<Bytes, 64> values;
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    values[lane] = read(self, lanes[lane], butterfly ? 1 : 2);
  }
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    const auto selector = read(self, lanes[lane], butterfly ? 2 : 1).get<uint32_t>();
    const size_t from = butterfly ? lane ^ selector : selector / 4;
    require(from < lanes.size(), self, "it names no lane");
    write(self, lanes[lane], values[from]);
  }
}

void start_copy(const Instruction& self, Threads one, const Memory& memory) {
  Copy copy{shared_chunk(self, memory, read(self, one[0], 0).get<uint32_t>()), {}};
  const auto* from = read(self, one[0], 1).get<const char*>();
  const auto bytes = read(self, one[0], 3).get<uint32_t>();
  require(read(self, one[0], 2).get<int>() == 16 && bytes <= 16, self, "it is not of 16 bytes");
  require(reinterpret_cast<uintptr_t>(from) % 16 == 0, self, "its source is not aligned");
  const auto holds = [&](std::span<const char> tensor) {
    return from >= tensor.data() && from + bytes <= tensor.data() + tensor.size();
  };
  require(std::ranges::any_of(memory.tensors, holds), self, "its source is in no tensor");
  std::memcpy(copy.bytes.data(), from, bytes);
  std::memset(copy.to, 0xff, copy.bytes.size());
  one[0].open_copies.push_back(copy);
}

void commit_copies(const Instruction& /*self*/, Threads one, const Memory& /*memory*/) {
  one[0].groups_of_copies.emplace_back().swap(one[0].open_copies);
}

void wait_for_copies(const Instruction& self, Threads one, const Memory& /*memory*/) {
  auto& groups = one[0].groups_of_copies;
  for (; groups.size() > read(self, one[0], 0).get<uint32_t>(); groups.pop_front()) {
    for (const Copy& copy : groups.front()) std::ranges::copy(copy.bytes, copy.to);
  }
}

/// Of two sources, the first goes to the upper half.
template <class To, class From, size_t Sources = 1>
void convert(const Instruction& self, Threads one, const Memory& /*memory*/) {
  Bytes result;
  for (size_t operand = Sources; operand > 0; --operand) {
    result.add(To(read(self, one[0], operand).get<From>()));
  }
  write(self, one[0], result);
}

void power_of_two(const Instruction& self, Threads one, const Memory& /*memory*/) {
  const float power = std::exp2(read(self, one[0], 1).get<float>());
  write(self, one[0], Bytes().add(power < 0x1p-126F ? 0 : power));
}

struct Known {
  std::string_view opcode;
  decltype(Instruction::run) run;
  bool is_collective = false;
};

constexpr std::array known{
    Known{"bar.sync", nullptr, true},
    Known{"ldmatrix.sync.aligned.m8n8.x4.shared.b16", load_matrices, true},
    Known{"ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16", load_matrices, true},
    Known{"shfl.sync.bfly.b32", shuffle, true},
    Known{"ds_bpermute", shuffle, true},
    Known{"cp.async.cg.shared.global", start_copy},
    Known{"cp.async.commit_group", commit_copies},
    Known{"cp.async.wait_group", wait_for_copies},
    Known{"cvt.f32.f16", convert<float, Float16>},
    Known{"cvt.rn.f16.f32", convert<Float16, float>},
    Known{"cvt.rn.f16x2.f32", convert<Float16, float, 2>},
    Known{"cvt.rn.bf16x2.f32", convert<BFloat16, float, 2>},
    Known{"ex2.approx.ftz.f32", power_of_two},
};

}  // namespace

Instruction::Instruction(std::string_view text) : opcode(text.substr(0, text.find_first_of(" ;"))) {
  bool in_braces = false;
  for (const char* at = text.data() + opcode.size(); at < text.end(); ++at) {
    if (*at == '{') operands.emplace_back();
    if (*at == '{' || *at == '}') in_braces = *at == '{';
    Term term{*at == '%', 0};
    const auto number = std::from_chars(at + (term.is_register ? 1 : 0), text.end(), term.number);
    if (number.ec != std::errc{}) continue;
    (in_braces ? operands.back() : operands.emplace_back()).push_back(term);
    at = number.ptr - 1;
  }

  if (const auto* found = std::ranges::find(products, opcode, &Product::opcode);
      found != products.end()) {
    product = found;
    run = multiply;
    is_collective = true;
    return;
  }
  const auto* found = std::ranges::find(known, opcode, &Known::opcode);
  require(found != known.end(), *this, "the emulator has no such instruction");
  run = found->run;
  is_collective = found->is_collective;
}

}  // namespace assay::emulator
