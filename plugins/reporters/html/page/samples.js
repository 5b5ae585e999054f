// A case's samples: in the order that they were taken, and as a distribution.
import {countAxis, fittedAxis, linearAxis} from './axes.js';
import {figure} from './charts.js';
import {guide} from './datasets.js';
import {counted, countText, isNumber, tickText, timeText} from './format.js';
import {greatest, least} from './lists.js';
import {colour} from './palette.js';
import {thinningNote, traceDatasets} from './traces.js';

const timeTick = (ns) => timeText(ns, tickText);

/** Each round's median across its samples, and a line between each round and the next. */
function roundDatasets(each, low, high) {
  const medians = [];
  const borders = [];
  let start = 0.5;
  (each.round_samples || []).forEach((count, round) => {
    const median = each.round_medians_ns[round];
    medians.push([start, median], [start + count, median], null);
    if (round > 0) borders.push([start, low], [start, high], null);
    start += count;
  });
  const label = borders.length > 0 ? 'median of a round' : 'median';
  return [
    guide(medians, colour('series-1'), {label, borderWidth: 2, order: 0}),
    guide(borders, colour('muted'), {label: 'new process', borderWidth: 1, borderDash: [3, 3]}),
  ].filter(({data}) => data.length > 0);
}

export function samplesFigure(each) {
  const {count, stride, mid, low = mid, high = mid} = each.samples;
  const middleOf = (index) => (index * stride + 1 + Math.min((index + 1) * stride, count)) / 2;
  const [min, max] = [least(low.filter(isNumber)), greatest(high.filter(isNumber))];
  const rounds = (each.round_samples || []).length;
  const note = thinningNote(each.samples, 'sample') ||
    `All ${counted(count, 'sample')}${rounds > 1 ? `, in ${rounds} rounds` : ''}.`;
  return figure('Samples over time', note, () => ({
    datasets: [
      ...traceDatasets(each.samples, mid.map((_, index) => middleOf(index)), {
        showLine: stride > 1,
        pointRadius: mid.length > 100 ? 1.75 : 3,
        tip: ({x, y}) => [`${timeText(y)} ${stride > 1 ? 'around' : 'in'} sample ${countText(x)}`],
      }),
      ...roundDatasets(each, min, max)],
    x: countAxis('sample', 0.5, count + 0.5),
    y: fittedAxis('time', timeTick, min, max),
  }), {height: 260, name: 'samples'});
}

export function distributionFigure(each) {
  const {from, width, counts, beyond} = each.histogram;
  const end = from + width * counts.length;
  const margin = width > 0 ? 0 : from / 100;
  const tail = beyond > 0 ? ` Off the right edge: ${countText(beyond)} slower, up to ` +
    `${timeText(each.time_ns.max)}.` : '';
  const bars = counts.map((y, index) => ({
    x: from + width * (index + 0.5),
    y,
    tip: () => [`${counted(y, 'sample')} near ${timeText(from + width * (index + 0.5))}`],
  }));
  return figure('Distribution', `Of all ${counted(each.samples.count, 'sample')}.${tail}`, () => {
    const x = linearAxis('time', timeTick, {min: from - margin, max: end + margin, offset: false});
    Object.assign(x.ticks, {includeBounds: false, maxTicksLimit: 6});
    x.grid.display = false;
    const y = linearAxis('samples', tickText, {beginAtZero: true});
    y.ticks.precision = 0;
    return {
      type: 'bar',
      datasets: [
        {data: bars, backgroundColor: colour('series-0'), barPercentage: 0.94,
          categoryPercentage: 1, maxBarThickness: 90, order: 2},
        guide([[each.time, 0], [each.time, greatest(counts)]], colour('series-1'),
          {label: 'median', borderWidth: 2})],
      x,
      y,
    };
  }, {height: 260, name: 'distribution'});
}
