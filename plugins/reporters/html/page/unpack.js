// Reads what compact_json.hpp writes.

/** Keys may be anyone's text, so maps inherit none. With a null prototype they would be slower. */
const NO_INHERITANCE = Object.create(null);

/** Gives `{kind, head, cases}`. */
export function unpack(json) {
  const {kind, head, cases, texts, shapes} = JSON.parse(json);
  const valueOf = (packed) => {
    if (typeof packed === 'string') return texts[packed];
    if (!Array.isArray(packed)) return packed;
    if (packed[0] === 0) return packed.slice(1).map(valueOf);
    const map = Object.create(NO_INHERITANCE);
    const keys = shapes[packed[0] - 1];
    for (let index = 0; index < keys.length; index += 1) {
      map[keys[index]] = valueOf(packed[index + 1]);
    }
    return map;
  };
  return {kind, head: valueOf(head), cases: valueOf(cases)};
}
