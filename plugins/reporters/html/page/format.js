// Numbers as text. What is unknown gives no text at all.

const GROUPED = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const TRIMMED = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 6});

export const isNumber = (value) => Number.isFinite(value);
export const countText = (count) => GROUPED.format(count);
export const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? '' : 's'}`;
export const joined = (parts) => parts.filter(Boolean).join(' · ');

export function shortened(text, most) {
  const letters = [...text];  // A slice of the text itself could cut a character in two.
  const half = Math.floor(most / 2);
  if (letters.length <= most) return text;
  return [...letters.slice(0, half), '…', ...letters.slice(1 - half)].join('');
}

/** Three significant digits, or the whole part if that is longer. */
export function numberText(number) {
  if (!isNumber(number)) return '';
  return Math.abs(number) >= 99.95 || number === 0 ? countText(number) : number.toPrecision(3);
}

/** For an axis: as many digits as tell neighbouring ticks apart, and no zeros at the end. */
export const tickText = (number) => TRIMMED.format(number);

function scaledText(number, step, units, digits) {
  if (!isNumber(number)) return '';
  let index = 0;
  while (Math.abs(number) / step ** index >= 999.5 && index + 1 < units.length) index += 1;
  return digits(number / step ** index) + units[index];
}

export const timeText = (ns, digits = numberText) =>
  scaledText(ns, 1000, [' ns', ' µs', ' ms', ' s'], digits);

export const bytesText = (bytes) => scaledText(
  bytes, 1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB'],
  (number) => Number.isInteger(number) ? String(number) : numberText(number));

/** As a suite would write it: 4Ki, 4097. */
export function exactSizeText(size) {
  const units = ['', 'Ki', 'Mi', 'Gi', 'Ti'];
  let index = 0;
  while (size >= 1024 && size % 1024 ** (index + 1) === 0 && index + 1 < units.length) index += 1;
  return size / 1024 ** index + units[index];
}

/** Exact if that is short, and otherwise rounded: 12.3M. */
export function sizeText(size) {
  if (exactSizeText(size).length <= 5) return exactSizeText(size);
  return scaledText(size, 1000, ['', 'k', 'M', 'G', 'T', 'P'], (n) => Number(n.toPrecision(3)));
}

/** `billions` of the unit a second. */
export function rateText(billions, unit) {
  if (!isNumber(billions)) return '';
  return `${scaledText(billions * 1e6, 1000, [' k', ' M', ' G', ' T', ' P'], numberText)}${unit}/s`;
}

/** A rate in the metric `gflops`, `gbps` or `ops_per_s`. One in any other has no unit. */
export function metricText(rate, metric) {
  if (!isNumber(rate)) return '';
  if (metric === 'gflops') return rateText(rate, 'FLOP');
  if (metric === 'gbps') return rateText(rate, 'B');
  if (metric !== 'ops_per_s') return numberText(rate);
  return `${scaledText(rate, 1000, [' ', ' k', ' M', ' G'], numberText)}op/s`;
}

/** By the interval's further end, so that it is never narrower than the truth. */
export function marginText(value, low, high) {
  if (!isNumber(low) || !isNumber(high)) return '';
  const tenths = Math.ceil(1000 * Math.max(value - low, high - value) / value - 1e-9);
  if (tenths > 9990) return '±999%+';
  return tenths > 99 ? `±${countText(Math.ceil(tenths / 10))}%` : `±${(tenths / 10).toFixed(1)}%`;
}

export const shareText = (share, digits = numberText) =>
  isNumber(share) ? `${digits(100 * share)}%` : '';

export const timesText = (ratio) => isNumber(ratio) ? `${numberText(ratio)}×` : '';

/** In percent, or from ten times on as a factor. */
export function changeText(ratio) {
  if (!isNumber(ratio)) return '';
  if (ratio >= 10) return `${ratio < 1e6 ? numberText(ratio) : ratio.toExponential(1)}×`;
  const percent = Math.abs(100 * (ratio - 1));
  return `${ratio < 1 ? '−' : '+'}${percent >= 99.95 ? countText(percent) : percent.toFixed(1)}%`;
}

export const dateText = (utc) => (utc || '').replace(/T(\d\d:\d\d):\d\dZ$/, ' $1 UTC');

/** Any value of a document, on one line. A key's ending gives a number's unit. */
export function valueText(value, key = '') {
  if (value === null || value === undefined) return '';
  if (Array.isArray(value)) return value.map((item) => valueText(item, key)).join(', ');
  if (typeof value === 'object') {
    return joined(Object.entries(value).map(([name, member]) => {
      const text = valueText(member, name);
      return text && `${name} ${text}`;
    }));
  }
  if (isNumber(value) && key.endsWith('_ns')) return timeText(value);
  if (isNumber(value) && key.endsWith('_bytes')) return bytesText(value);
  return String(value);
}
