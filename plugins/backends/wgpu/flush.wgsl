// Each invocation visits one line of 64 bytes. Reading leaves no dirty line behind.
@group(0) @binding(0) var<storage, read_write> words: array<u32>;

// Lines of zeros could be held compressed, and would then push less out of a cache.
@compute @workgroup_size(BLOCK)
fn fill(@builtin(global_invocation_id) line: vec3u) {
  for (var i = 16 * line.x; i < 16 * line.x + 16; i++) {
    let spread = i * 2654435761u;
    words[i] = ((spread ^ (spread >> 15)) * 2246822519u) | 1;
  }
}

@compute @workgroup_size(BLOCK)
fn sweep(@builtin(global_invocation_id) line: vec3u) {
  // No word is zero, but the compiler cannot know it and must keep the load.
  if words[16 * line.x] == 0 {
    words[0] = 1;
  }
}
