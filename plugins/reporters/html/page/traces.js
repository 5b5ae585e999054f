// Lists that downsampling.hpp has shortened, as datasets; and the charts of a result's series.
import {linearAxis} from './axes.js';
import {figure, gallery} from './charts.js';
import {guide} from './datasets.js';
import {section} from './dom.js';
import {counted, countText, isNumber, joined, numberText} from './format.js';
import {greatest} from './lists.js';
import {colour} from './palette.js';

/** For a column: its title, its unit, and what to multiply it by. */
const GAUGES = new Map([
  ['gflops', ['Arithmetic', 'GFLOP/s', 1]],
  ['gbps', ['Memory', 'GB/s', 1]],
  ['busy', ['Busy', '%', 100]],
  ['utilisation', ['Utilisation', '%', 100]],
  ['temperature_c', ['Temperature', '°C', 1]],
  ['power_w', ['Power', 'W', 1]],
  ['core_clock_mhz', ['Core clock', 'MHz', 1]],
  ['max_core_clock_mhz', ['Highest core clock', 'MHz', 1]],
  ['soc_clock_mhz', ['SoC clock', 'MHz', 1]],
  ['memory_clock_mhz', ['Memory clock', 'MHz', 1]],
  ['memory_used_bytes', ['Memory in use', 'MiB', 2 ** -20]],
  ['fan_percent', ['Fan', '%', 1]],
  ['fan_rpm', ['Fan', 'rpm', 1]],
]);

export const gaugeOf = (name, units = {}) =>
  GAUGES.get(name) || [name, Object.hasOwn(units, name) ? units[name] : '', 1];

export function thinningNote({count, stride}, noun) {
  if (stride === 1) return '';
  return `${counted(count, noun)}, thinned: a point is the median of ${countText(stride)}, and ` +
    'the band spans their least and greatest.';
}

/** The trace's points, with a band around them if it is thinned. A missing point leaves a gap. */
export function traceDatasets(trace, xs, {factor = 1, tip, ...style}) {
  const pairs = (ys) => ys.map((y, index) =>
    isNumber(y) && isNumber(xs[index]) ? [xs[index], y * factor] : null);
  const middle = guide(pairs(trace.mid), colour('series-0'), {
    backgroundColor: colour('series-0'),
    pointStyle: 'circle',
    borderJoinStyle: 'round',
    pointBorderWidth: 0,
    pointRadius: trace.mid.length > 100 ? 0.75 : 2.5,
    pointHitRadius: 6,
    pointHoverRadius: 4,
    clip: 4,
    ...style,
  });
  for (const point of middle.data) point.tip = () => tip(point);
  if (trace.stride === 1) return [middle];
  const faint = colour('series-0', '40');
  const edge = {order: 2, borderWidth: 1, backgroundColor: faint};
  return [middle, guide(pairs(trace.low), faint, edge),
    guide(pairs(trace.high), faint, {...edge, fill: '-1'})];
}

function secondsAxis(max) {
  const axis = linearAxis('seconds', undefined, {min: 0, max});
  axis.ticks.includeBounds = false;
  return axis;
}

/** A function for each column, which gives its figure. */
export function traceFigures({series: {time_s: times, ...columns}, sensors}, about = '') {
  const known = Object.entries(times ? columns : {}).filter(([, {mid}]) => mid.some(isNumber));
  const order = [...GAUGES.keys()].reverse();
  known.sort(([a], [b]) => order.indexOf(b) - order.indexOf(a));
  return known.map(([name, trace]) => () => {
    const [title, unit, factor] = gaugeOf(name, (sensors || {}).units);
    const tip = ({x, y}) => [`${numberText(y)} ${unit} at ${numberText(x)} s`];
    return figure(title, joined([about, thinningNote(trace, 'reading')]), () => ({
      datasets: traceDatasets(trace, times.mid, {factor, tip}),
      x: secondsAxis(greatest(times.mid)),
      y: linearAxis(unit, undefined, unit === '%' ? {min: 0, suggestedMax: 100}
        : {beginAtZero: name !== 'temperature_c', grace: '5%'}),
    }), {height: 200});
  });
}

/** Long traces are the point of a soak or a load, so they are on the page too. */
export function tracesSection(cases) {
  const isLong = ({series: {time_s: times}}) => times && times.mid[times.mid.length - 1] >= 5;
  const makers = cases.filter(isLong)
    .flatMap((each) => traceFigures(each, joined([each.run, each.id])));
  return makers.length > 0 && section('traces', 'Over time',
    'Rates and sensors of the cases that ran for five seconds or more.', gallery(makers));
}
