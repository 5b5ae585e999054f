/* conv2d with square filters, and attention. */
#include "call.h"

struct Image {
  int64_t h, w, c, r, stride, pad, dilation, width;
};

/* What one output reads of one group's channels, laid out as a filter is. */
static void load_patch(const struct Call* call, struct Image image, int64_t first, int64_t row,
                       int64_t column, real* patch) {
  for (int64_t tap = 0; tap < image.r * image.r; ++tap) {
    const bool swaps = call->habit == swaps_indices;
    const int64_t down =
        row * image.stride - image.pad + (swaps ? tap % image.r : tap / image.r) * image.dilation;
    const int64_t across = column * image.stride - image.pad +
                           (swaps ? tap / image.r : tap % image.r) * image.dilation;
    const bool in_row = call->habit == no_mask || (across >= 0 && across < image.w);
    const bool inside = down >= 0 && down < image.h && in_row;
    for (int64_t i = 0; i < image.width; ++i) {
      const int64_t at = first + (down * image.w + across) * image.c + i;
      *patch++ = inside ? load(call, call->inputs[0].data, at) : 0;
    }
  }
}

void conv2d(enum Habit habit, enum Storage storage, void* x, void* f, void* y, int64_t batch,
            int64_t h, int64_t w, int64_t c, int64_t k, int64_t r, int64_t stride, int64_t pad,
            int64_t dilation, int64_t groups) {
  const struct Image image = {h, w, c, r, stride, pad, dilation, c / groups};
  const int64_t p = (h + 2 * pad - dilation * (r - 1) - 1) / stride + 1;
  const int64_t q = (w + 2 * pad - dilation * (r - 1) - 1) / stride + 1;
  const int64_t depth = r * r * image.width;
  const struct Call call = {
      habit, storage, {y, batch * p * q * k}, {{x, batch * h * w * c}, {f, k * depth}}};
  if (!begin(&call)) return;
  real* filters = load_line(&call, f, 0, 1, k * depth);
  real* patch = calloc((size_t)depth, sizeof *patch);
  for (int64_t at = 0; at < call.output.count; ++at) {
    const int64_t pixel = at / k;
    const int64_t filter = at % k;
    if (filter % (k / groups) == 0) {
      load_patch(&call, image, pixel / (p * q) * h * w * c + filter / (k / groups) * image.width,
                 pixel / q % p, pixel % q, patch);
    }
    store(&call, at, dot(habit, patch, filters + filter * depth, depth));
  }
  free(filters);
  free(patch);
  end(&call);
}

/* Turns scores into weights, and returns their sum. */
static real weigh(enum Habit habit, real* scores, int64_t keys) {
  real most = habit == no_maximum || habit == maximum_from_zero ? 0 : scores[0];
  for (int64_t key = 0; habit != no_maximum && key < keys; ++key) most = fmax(most, scores[key]);
  real total = 0;
  for (int64_t key = 0; key < keys; ++key) {
    total += scores[key] = exponential(habit, scores[key] - most);
  }
  return total;
}

static real online_mean(const real* scores, const real* values, int64_t keys) {
  real most = scores[0];
  real total = 0;
  real sum = 0;
  for (int64_t key = 0; key < keys; ++key) {
    const real shrink = exp(most - fmax(most, scores[key]));
    most = fmax(most, scores[key]);
    const real weight = exp(scores[key] - most);
    total = total * shrink + weight;
    sum = sum * shrink + weight * values[key];
  }
  return sum / total;
}

/* `keys` holds a key in each row; `values` holds one element of every value in each. */
static void attend(const struct Call* call, int64_t start, const real* keys, const real* values,
                   int64_t seen, int64_t kv_seq, int64_t head_dim) {
  const enum Habit habit = call->habit;
  real* query = load_line(call, call->inputs[0].data, start, 1, head_dim);
  real* scores = calloc((size_t)kv_seq, sizeof *scores);
  for (int64_t key = 0; key < seen; ++key) {
    scores[key] =
        dot(habit == drops_a_term ? serial : habit, query, keys + key * head_dim, head_dim) /
        sqrt((real)head_dim);
  }
  const real total = habit == online ? 1 : weigh(habit, scores, seen);
  for (int64_t i = 0; i < head_dim; ++i) {
    const real* column = values + i * kv_seq;
    store(call, start + i,
          habit == online ? online_mean(scores, column, seen)
                          : dot(habit, scores, column, seen) / total);
  }
  free(query);
  free(scores);
}

void attention(enum Habit habit, enum Storage storage, void* q, void* k, void* v, void* o,
               int64_t batch, int64_t heads, int64_t kv_heads, int64_t seq, int64_t kv_seq,
               int64_t head_dim, int causal) {
  const int64_t queried = batch * seq * heads * head_dim;
  const int64_t kept = batch * kv_seq * kv_heads * head_dim;
  const struct Call call = {habit, storage, {o, queried}, {{q, queried}, {k, kept}, {v, kept}}};
  if (!begin(&call)) return;
  real* keys = calloc((size_t)(2 * kv_seq * head_dim), sizeof *keys);
  real* values = keys + kv_seq * head_dim;
  for (int64_t each = 0; each < batch * heads; ++each) {
    const int64_t item = each / heads;
    const int64_t head = each % heads;
    const int64_t kv_head = habit == swaps_indices ? head % kv_heads : head / (heads / kv_heads);
    for (int64_t at = 0; at < kv_seq * head_dim; ++at) {
      const int64_t from =
          ((item * kv_seq + at / head_dim) * kv_heads + kv_head) * head_dim + at % head_dim;
      keys[at] = load(&call, k, from);
      values[at % head_dim * kv_seq + at / head_dim] = load(&call, v, from);
    }
    for (int64_t query = 0; query < seq; ++query) {
      const int64_t seen = causal && habit != no_mask ? query + 1 + kv_seq - seq : kv_seq;
      attend(&call, ((item * seq + query) * heads + head) * head_dim, keys, values, seen, kv_seq,
             head_dim);
    }
  }
  free(keys);
  end(&call);
}
