// The colours and shapes of charts. Colours come from style.css, so that they follow the scheme.

const SHAPES = [['circle', 0], ['triangle', 0], ['rect', 0], ['rectRot', 0], ['triangle', 180],
  ['rectRounded', 0], ['triangle', 90], ['triangle', 270]];
export const SERIES_COUNT = SHAPES.length;

const preferredSlots = new Map();

/** `alpha` is two hexadecimal digits. */
export function colour(name, alpha = '') {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + alpha;
}

/** How a dataset looks. Each slot has a shape of its own too, for those who see colours alike. */
export function look(slot) {
  const [pointStyle, rotation] = SHAPES[slot % SERIES_COUNT];
  const paint = colour(`series-${slot % SERIES_COUNT}`);
  return {borderColor: paint, backgroundColor: paint, pointStyle, rotation};
}

export const markSize = (isCrowded) =>
  ({pointRadius: isCrowded ? 2 : 4.5, pointBorderWidth: isCrowded ? 1 : 1.5});

/** A slot for each name. A name keeps its slot from chart to chart, unless two would share one. */
export function slotsFor(family, names) {
  if (!preferredSlots.has(family)) preferredSlots.set(family, new Map());
  const preferred = preferredSlots.get(family);
  const taken = new Set();
  return new Map(names.map((name) => {
    if (!preferred.has(name)) preferred.set(name, preferred.size % SERIES_COUNT);
    if (taken.size === SERIES_COUNT) taken.clear();
    let slot = preferred.get(name);
    while (taken.has(slot)) slot = (slot + 1) % SERIES_COUNT;
    taken.add(slot);
    return [name, slot];
  }));
}
