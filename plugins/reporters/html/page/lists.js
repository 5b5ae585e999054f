// Small operations on lists, which may be too long to spread into a call.

/** A Map of lists, in the order that their keys first come. */
export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

export const groupsOf = (items, keyOf) => [...groupBy(items, keyOf).values()];
export const distinct = (items) => [...new Set(items)];
export const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
export const greatest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);

export function chunks(items, size) {
  return Array.from({length: Math.ceil(items.length / size)},
    (_, index) => items.slice(index * size, (index + 1) * size));
}
