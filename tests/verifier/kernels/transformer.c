/* rmsnorm, softmax, swiglu, rope, and attention with pages and lengths. */
#include "transformer.h"

#include "call.h"

static struct Call call_of(enum Way way, enum Storage storage, void* output) {
  const enum Habit narrower = sizeof(real) == sizeof(double) ? in_f32 : in_tf32;
  return (struct Call){way == narrow_input ? narrower : serial, storage, {output, 0}, {{0}}};
}

/* As the tensors' type holds it, if the way is to round twice. */
static real held(enum Way way, const struct Call* call, real value) {
  real room = 0;
  if (way != rounds_twice) return value;
  set_element(call, &room, 0, value);
  return element(call, &room, 0);
}

static real sum_of(enum Way way, const real* terms, int64_t count) {
  real lanes[16] = {0};
  for (int64_t i = 0; i < count - (way == sum_without_last); ++i) {
    real* lane = &lanes[way == in_lanes ? i % 16 : 0];
    *lane = way == narrow_sum ? with_digits(*lane + terms[i], 11) : *lane + terms[i];
  }
  for (int lane = 1; lane < 16; ++lane) lanes[0] += lanes[lane];
  return lanes[0];
}

void rmsnorm(enum Way way, enum Storage storage, void* x, void* weight, void* y, int64_t rows,
             int64_t columns, double epsilon) {
  const struct Call call = call_of(way, storage, y);
  real scale = 0;
  for (int64_t first = 0; first < rows * columns; first += columns) {
    real* row = load_line(&call, x, first, 1, columns);
    real* squares = malloc((size_t)columns * sizeof *squares);
    const real mean = way == subtracts_mean ? sum_of(way, row, columns) / (real)columns : 0;
    for (int64_t i = 0; i < columns; ++i) {
      row[i] -= mean;
      squares[i] = way == squares_in_f16 && fabs(row[i]) > 256 ? INFINITY : row[i] * row[i];
    }
    const real square = sum_of(way, squares, columns) / (real)columns;
    const real added = (real)(way == no_epsilon      ? 0
                              : way == other_epsilon ? epsilon / 10
                                                     : epsilon);
    if (way != first_rows_sum || first == 0)
      scale = 1 / (way == epsilon_outside_root ? sqrt(square) + added : sqrt(square + added));
    for (int64_t i = 0; i < columns; ++i) {
      const real factor = way == no_weight ? 1 : load(&call, weight, i);
      store(&call, first + i, held(way, &call, row[i] * scale) * factor);
    }
    free(row);
    free(squares);
  }
}

void softmax(enum Way way, enum Storage storage, void* x, void* y, int64_t rows, int64_t columns) {
  const struct Call call = call_of(way, storage, y);
  real sum = 0;
  for (int64_t first = 0; first < rows * columns; first += columns) {
    real* row = load_line(&call, x, first, 1, columns);
    real most = way == no_max || way == max_from_zero ? 0 : row[0];
    real running = 0;
    for (int64_t i = 0; way != no_max && i < columns - (way == max_without_last); ++i) {
      running = running * exp(most - fmax(most, row[i])) + exp(row[i] - fmax(most, row[i]));
      most = fmax(most, row[i]);
    }
    const real log2e = (real)1.4426950408889634;
    for (int64_t i = 0; i < columns; ++i) {
      row[i] = way == in_lanes
                   ? exp2(row[i] * log2e - most * log2e)
                   : exponential(way == short_polynomial ? rough_exp : serial, row[i] - most);
    }
    if (way != first_rows_sum || first == 0)
      sum = way == running_maximum ? running : sum_of(way, row, columns);
    for (int64_t i = 0; i < columns; ++i) store(&call, first + i, held(way, &call, row[i]) / sum);
    free(row);
  }
}

void swiglu(enum Way way, enum Storage storage, void* gate, void* up, void* y, int64_t count) {
  const struct Call call = call_of(way, storage, y);
  for (int64_t i = 0; i < count; ++i) {
    const real x = load(&call, way == gate_and_up_swapped ? up : gate, i);
    real gated = x / (1 + exp(-x));
    if (way == gelu_for_silu) gated = gelu(serial, x);
    if (way == overflowing_sigmoid) gated = x * (exp(x) / (1 + exp(x)));
    store(&call, i,
          held(way, &call, gated) * load(&call, way == gate_and_up_swapped ? gate : up, i));
  }
}

void rope(enum Way way, enum Storage storage, void* x, const int32_t* positions,
          const real* cosines, const real* sines, void* y, int64_t tokens, int64_t heads,
          int64_t head_dim, int64_t context, int adjacent) {
  const struct Call call = call_of(way, storage, y);
  const int64_t pairs = head_dim / 2;
  if (way == other_pairing) adjacent = !adjacent;
  for (int64_t at = 0; at < tokens * heads * pairs; ++at) {
    const int64_t token = at / pairs / heads;
    int64_t position = way == token_as_position ? token : positions[token];
    if (way == counts_from_first_position) position = (positions[0] + token) % context;
    const int digits = way == tables_in_bf16 ? 8 : 53;
    const real c = with_digits(cosines[position * pairs + at % pairs], digits);
    const real s = with_digits(sines[position * pairs + at % pairs], digits) *
                   (way == turns_backwards ? (real)-1 : 1);
    const int64_t one = adjacent ? 2 * at : at / pairs * head_dim + at % pairs;
    const int64_t other = one + (adjacent ? 1 : pairs);
    const real a = load(&call, x, one);
    const real b = load(&call, x, other);
    store(&call, one, a * c - b * s);
    store(&call, other, b * c + a * s);
  }
}

struct Cache {
  const int32_t* page_table;
  const int32_t* lengths;
  int64_t kv_seq, page_size;
};

static int64_t row_of_key(enum Way way, struct Cache cache, int64_t batch, int64_t item,
                          int64_t key) {
  if (cache.page_table == NULL) return item * cache.kv_seq + key;
  const int64_t pages = (cache.kv_seq - 1) / cache.page_size + 1;
  const int64_t entry = (way == first_sequences_pages ? 0 : item * pages) + key / cache.page_size;
  int64_t page = way == ignores_page_table ? entry : cache.page_table[entry];
  if (way == follows_first_page)
    page = (cache.page_table[item * pages] + key / cache.page_size) % (batch * pages);
  return page * cache.page_size + key % cache.page_size;
}

static int64_t length_of(enum Way way, struct Cache cache, int64_t item) {
  if (cache.lengths == NULL || way == ignores_lengths) return cache.kv_seq;
  const int64_t length = cache.lengths[way == first_sequences_length ? 0 : item];
  if (way == whole_last_page) return ((length - 1) / cache.page_size + 1) * cache.page_size;
  return length - (way == one_key_short);
}

void attention(enum Way way, enum Storage storage, void* q, void* k, void* v,
               const int32_t* page_table, const int32_t* lengths, void* o, int64_t batch,
               int64_t heads, int64_t kv_heads, int64_t seq, int64_t kv_seq, int64_t head_dim,
               int64_t page_size, int causal) {
  const struct Call call = call_of(way, storage, o);
  const struct Cache cache = {page_table, lengths, kv_seq, page_size};
  real* sums = malloc((size_t)head_dim * sizeof *sums);
  for (int64_t row = 0; row < batch * seq * heads; ++row) {
    const int64_t item = row / heads / seq;
    const int64_t kv_head =
        way == other_heads_cache ? row % kv_heads : row % heads / (heads / kv_heads);
    const int64_t length = length_of(way, cache, item);
    const int64_t end = way == mask_from_kv_seq ? kv_seq : length;
    const int64_t reach = causal ? end - (seq - 1 - row / heads % seq) : length;
    real most = -INFINITY;
    real total = 0;
    memset(sums, 0, (size_t)head_dim * sizeof *sums);
    for (int64_t key = 0; key < reach && key < length; ++key) {
      const int64_t first =
          (row_of_key(way, cache, batch, item, key) * kv_heads + kv_head) * head_dim;
      real score = 0;
      for (int64_t i = 0; i < head_dim; ++i)
        score += load(&call, q, row * head_dim + i) * load(&call, k, first + i);
      score /= sqrt((real)head_dim);
      const real shrink = exp(most - fmax(most, score));
      most = fmax(most, score);
      const real weight = exp(score - most);
      total = total * shrink + weight;
      for (int64_t i = 0; i < head_dim; ++i)
        sums[i] = sums[i] * shrink + weight * load(&call, v, first + i);
    }
    for (int64_t i = 0; i < head_dim; ++i) store(&call, row * head_dim + i, sums[i] / total);
  }
  free(sums);
}
