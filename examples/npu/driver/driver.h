/* The API of a stand-in driver, in the shape that most real ones have. It knows nothing of assay.
 * A function that can fail returns NULL, or else the reason. */
#ifndef DRIVER_H
#define DRIVER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DRIVER_LIBRARY "libnpu_driver.so"

/* An open card, which runs what is enqueued in order. */
typedef struct driver_queue driver_queue;
/* Memory on a card. The host cannot address it. */
typedef struct driver_memory driver_memory;

typedef struct driver_span {
  driver_memory* memory;
  uint64_t offset_bytes;
} driver_span;

typedef struct driver_card {
  const char* name;
  const char* uuid;
  const char* firmware;
  int64_t tiles;
  int64_t memory_bytes;
} driver_card;

typedef struct driver_status {
  double temperature_c;
  double core_volts;
  int64_t memory_refreshes; /* Since the machine started. */
} driver_status;

/* NULL after the last card. */
const driver_card* driver_describe(uint32_t index);
/* Any process may ask, without opening the card. */
const char* driver_read_status(uint32_t index, driver_status* status);

const char* driver_open(uint32_t index, driver_queue** queue);
void driver_close(driver_queue* queue);

/* `driver_free`, `driver_write` and `driver_read` first wait for the queue. */
const char* driver_allocate(driver_queue* queue, uint64_t bytes, driver_memory** memory);
void driver_free(driver_memory* memory);
void driver_write(driver_span to, const void* from, uint64_t bytes);
void driver_read(driver_span from, void* to, uint64_t bytes);

/* These two return before the card has done the work. The first sets c = a + b, for n floats. The
 * second writes the card's clock when the queue gets that far. */
void driver_enqueue_add(driver_queue* queue, driver_span a, driver_span b, driver_span c,
                        uint64_t n);
void driver_enqueue_timestamp(driver_queue* queue, int64_t* time_ns);
/* Waits until the queue is empty. */
void driver_finish(driver_queue* queue);

#ifdef __cplusplus
}
#endif
#endif
