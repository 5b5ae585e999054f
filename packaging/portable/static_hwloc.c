// What Debian's libhwloc.a needs in order to go into a plugin.
#include <stdio.h>
#include <stdlib.h>

// It was compiled for programs, and so takes glibc's variables to be in its own file. The linker's
// --wrap gives it these copies.
#define COPY(Type, name)     \
  extern Type __real_##name; \
  Type __wrap_##name;        \
  __attribute__((constructor(101))) static void copy_##name(void) { __wrap_##name = __real_##name; }
COPY(FILE*, stdout)
COPY(FILE*, stderr)
COPY(char*, program_invocation_name)

// It asks libudev for the names of disks, which assay does not list. It does without udev if
// udev_new() gives null, and then calls none of the others.
void* udev_new(void) { return NULL; }
void udev_unref(void) { abort(); }
void udev_device_new_from_subsystem_sysname(void) { abort(); }
void udev_device_get_property_value(void) { abort(); }
void udev_device_unref(void) { abort(); }
