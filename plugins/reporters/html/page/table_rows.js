// Which of a table's rows pass its filter, and their order.

const NATURAL_ORDER = new Intl.Collator('en', {numeric: true});
const AS_TYPED = new Map([['µ', 'u'], ['μ', 'u'], ['−', '-'], ['–', '-'], ['×', 'x'],
  ['’', '\''], ['`', '']]);

/** Rows with no key come last in both directions. */
export function sortedRows(rows, column, sign) {
  const keyed = rows.map((row) => ({row, key: column.key(row)}));
  const hasKey = ({key}) => column.isNumeric ? Number.isFinite(key) : Boolean(key);
  const compare = column.isNumeric ? (a, b) => a - b : NATURAL_ORDER.compare;
  return keyed.filter(hasKey).sort((a, b) => sign * compare(a.key, b.key))
    .concat(keyed.filter((each) => !hasKey(each))).map(({row}) => row);
}

/** In lower case, and with the signs that a keyboard has. */
const searchable = (text) =>
  text.toLowerCase().replace(/[µμ−–×’`]/g, (sign) => AS_TYPED.get(sign));

/**
 * Gives `(rows, query) => rows`: those that have every word of the query. `contentOf` gives a row's
 * content as `el` takes it, and is called once for each row, when the row is first searched.
 */
export function wordFilter(contentOf) {
  const texts = new Map();
  const textOf = (row) => {
    if (!texts.has(row)) {
      const parts = contentOf(row).flat(Infinity).filter(Boolean)
        .map((part) => part instanceof Node ? part.textContent : part);
      texts.set(row, searchable(parts.join('\n')));
    }
    return texts.get(row);
  };
  return (rows, query) => {
    const words = searchable(query).split(/\s+/).filter(Boolean);
    return rows.filter((row) => words.every((word) => textOf(row).includes(word)));
  };
}
