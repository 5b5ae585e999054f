// Reads what packer.hpp writes.

/** Gives `{kind, head, cases}`. Maps have no prototype, as their keys may be anyone's text. */
export function unpack(json) {
  const {kind, head, cases, texts, shapes} = JSON.parse(json);
  const valueOf = (packed) => {
    if (typeof packed === 'string') return texts[packed];
    if (!Array.isArray(packed)) return packed;
    if (packed[0] === 0) return packed.slice(1).map(valueOf);
    const map = Object.create(null);
    shapes[packed[0] - 1].forEach((key, index) => {
      map[key] = valueOf(packed[index + 1]);
    });
    return map;
  };
  return {kind, head: valueOf(head), cases: valueOf(cases)};
}
