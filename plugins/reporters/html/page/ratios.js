// A comparison's ratios, with their intervals, against the threshold.
import {countAxis, linearAxis, logAxis} from './axes.js';
import {figure} from './charts.js';
import {guide} from './datasets.js';
import {changeText, counted, isNumber, joined, shortened, tickText} from './format.js';
import {greatest, groupBy, least} from './lists.js';
import {colour, look} from './palette.js';

/** For a verdict: its colour, and the slot of its shape. */
const RATIO_MARKS = new Map([['slower', ['bad', 6]], ['faster', ['series-0', 7]],
  ['unsure', ['series-4', 3]], ['same', ['muted', 0]]]);

function changeTick(ratio) {
  const percent = Number((100 * (ratio - 1)).toFixed(6));
  return `${percent > 0 ? '+' : ''}${tickText(percent)}%`.replace('-', '−');
}

export const hasRatio = (each) => each.ratio > 0;
export const intervalText = (each) => isNumber(each.ratio_low) && isNumber(each.ratio_high)
  ? `${changeText(each.ratio_low)} to ${changeText(each.ratio_high)}` : '';

/**
 * It is fitted to the estimates, so that one wide interval cannot flatten the rest: such an
 * interval runs off the edge. Large changes make it logarithmic.
 */
function ratioAxis(cases, threshold) {
  const limit = Math.log(1 + Math.max(threshold, 0.001));
  const estimates = cases.map((each) => Math.log(each.ratio));
  const ends = cases.flatMap((each) => [each.ratio_low, each.ratio_high]).filter(isNumber)
    .map(Math.log).concat(estimates);
  const low = Math.min(-1.5 * limit, Math.max(least(ends), least(estimates) - 4 * limit));
  const high = Math.max(1.5 * limit, Math.min(greatest(ends), greatest(estimates) + 4 * limit));
  const [min, max] = [low - (high - low) / 20, high + (high - low) / 20].map(Math.exp);
  if (max / min > 5) {
    return logAxis('new time over old (log)', (ratio) => `${tickText(ratio)}×`, min, max);
  }
  const axis = linearAxis('change in time', changeTick, {min, max});
  Object.assign(axis.ticks, {includeBounds: false, maxTicksLimit: 10});
  return axis;
}

/** Case i is at y = i + 1. */
function ratioChart(cases, threshold, isDense) {
  const upright = (ratio) => [[ratio, 0.5], [ratio, cases.length + 0.5]];

  const placed = cases.map((each, index) => ({each, y: index + 1}));
  const datasets = [...groupBy(placed, ({each}) => each.verdict)].flatMap(([label, rows]) => {
    const [name, slot] = RATIO_MARKS.get(label) || ['muted', 2];
    const marks = rows.map(({each, y}) => ({
      x: each.ratio,
      y,
      tip: () => [each.id, joined([label, changeText(each.ratio), intervalText(each)])],
    }));
    const intervals = rows.filter(({each}) => intervalText(each)).flatMap(({each, y}) =>
      [[each.ratio_low, y], [each.ratio_high, y], null]);
    return [
      {label, ...look(slot), borderColor: colour(name), backgroundColor: colour(name), data: marks,
        pointRadius: isDense ? 2 : 4.5},
      guide(intervals, colour(name, isDense ? '50' : ''),
        {follows: label, borderWidth: isDense ? 1 : 2})];
  });
  datasets.push(guide(upright(1), colour('muted'), {borderWidth: 1}),
    guide([...upright(1 / (1 + threshold)), null, ...upright(1 + threshold)], colour('text'),
      {label: `threshold of ${tickText(100 * threshold)}%`, borderWidth: 1, borderDash: [4, 4]}));
  return {datasets, x: ratioAxis(cases, threshold)};
}

/** In lines of at most `most` letters: one if it fits, and else its problem and the rest. */
function idLines(id, most) {
  if (id.length <= most) return id;
  const cut = id.indexOf('/', id.indexOf(']/') + 1);
  return (cut > 0 ? [id.slice(0, cut), id.slice(cut + 1)] : [id])
    .map((line) => shortened(line, most));
}

/** A row for each of a few cases, with its name. */
export function namedRatiosFigure(title, cases, threshold) {
  const y = linearAxis('', tickText, {min: 0.5, max: cases.length + 0.5, reverse: true});
  y.afterBuildTicks = (scale) => {
    scale.ticks = cases.map((_, index) => ({value: index + 1}));
  };
  y.ticks = {autoSkip: false, padding: 4, font: {size: 11, lineHeight: 1.1}, callback(place) {
    return idLines(cases[place - 1].id, Math.floor(this.chart.width / 15));
  }};
  return figure(title,
    'Left is faster. A mark is the estimate, and its line the interval, which may run off the ' +
    'edge. A mark alone has no interval.',
    () => ({...ratioChart(cases, threshold, false), y}),
    {name: 'named ratios', height: 110 + 28 * cases.length});
}

/** Many cases in order of their ratio. Beyond `most`, it draws evenly spaced ones and both ends. */
export function allRatiosFigure(cases, threshold) {
  const most = 600;
  const sorted = [...cases].sort((a, b) => b.ratio - a.ratio);
  const step = Math.max(1, (sorted.length - 1) / (most - 1));
  const drawn = Array.from({length: Math.min(most, sorted.length)},
    (_, index) => sorted[Math.round(index * step)]);
  const note = step === 1 ? '' : `Thinned to ${most} at even steps, with the first and the last.`;
  return figure(`All ${counted(cases.length, 'case')}, from the most slowed down`, note, () => ({
    ...ratioChart(drawn, threshold, true),
    y: {...countAxis('', 0, drawn.length + 1), reverse: true, display: false},
  }));
}
