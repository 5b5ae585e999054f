// Each solution's rate: against size where a size varies, and as bars where none does.
import {linearAxis, logAxis} from './axes.js';
import {showCase} from './case_dialog.js';
import {ranFromCache, settingsText, tipOf} from './cases.js';
import {figure, gallery} from './charts.js';
import {withHollows, withoutOverlaps} from './datasets.js';
import {section} from './dom.js';
import {joined, shortened, sizeText, tickText, timeText} from './format.js';
import {chunks, distinct, greatest, groupBy, groupsOf, least} from './lists.js';
import {look, markSize, SERIES_COUNT, slotsFor} from './palette.js';
import {problemLabels, sharedParams, sweepsOf} from './sweeps.js';

/** The rate that says the most. If the cases count no work: a time of their own, or the median. */
function measureOf(cases) {
  const all = (metric) => cases.every((each) => each.metrics[metric] > 0);
  const isDense = cases.some((each) => each.work.flops > each.work.read_bytes * 2);
  if (all('gflops') && (isDense || !all('gbps'))) {
    return {title: 'GFLOP/s', of: (each) => each.metrics.gflops, text: tickText};
  }
  if (all('gbps')) return {title: 'GB/s', of: (each) => each.metrics.gbps, text: tickText};
  const text = (ns) => timeText(ns, tickText);
  const own = Object.keys(cases[0].metrics)
    .find((name) => name.endsWith('_ns') && name !== 'enqueue_ns' && all(name));
  return own ? {title: own.slice(0, -'_ns'.length), of: (each) => each.metrics[own], text}
    : {title: 'time', of: (each) => each.time, text};
}

/** Where there are too many sets of knobs to tell apart, each solution shows its best. */
function seriesOf(cases, hasOneSetting) {
  const named = (key) =>
    groupBy(cases, (each) => joined([each[key], !hasOneSetting && settingsText(each), each.run]));
  const all = named('label');
  if (all.size <= SERIES_COUNT) return {series: all, isBest: false};
  const series = new Map([...named('solution')].map(([name, own]) =>
    [name, groupsOf(own, (each) => each.contest).map(([best]) => best)]));
  return {series, isBest: series.size < all.size};
}

function datasetsOf(series, pointsOf) {
  const names = [...series.keys()].sort();
  const slots = slotsFor('solutions', names);
  return names.map((label) =>
    ({label, ...look(slots.get(label)), data: pointsOf(series.get(label))}));
}

const caseMark = (each, cases) => ({tip: () => tipOf(each), choose: () => showCase(each, cases)});

function againstSize(cases, series, measure, size) {
  const sizes = distinct(cases.map(size.of)).sort((a, b) => a - b);
  const datasets = datasetsOf(series, (own) => withoutOverlaps(own.map((each) => (
    {x: size.of(each), y: measure.of(each), isHollow: ranFromCache(each), ...caseMark(each, cases)}
  ))).sort((a, b) => a.x - b.x));
  for (const dataset of datasets) {
    const isCrowded = dataset.data.length > 60;
    Object.assign(dataset, markSize(isCrowded), {showLine: size.isLine && !isCrowded});
  }
  const margin = (greatest(sizes) / least(sizes)) ** 0.04;
  return {
    datasets: datasets.flatMap(withHollows),
    x: logAxis(size.title, sizeText, least(sizes) / margin, greatest(sizes) * margin,
      size.isLine && sizes.length <= 16 ? sizes : null),
    y: linearAxis(measure.title, measure.text, {beginAtZero: true, grace: '5%'}),
  };
}

function asBars(cases, series, measure) {
  const names = distinct(cases.map((each) => each.problem));
  const labels = problemLabels(cases).map((pairs) =>
    chunks(pairs, 3).map((line) => shortened(line.join(' '), 36)));
  const datasets = datasetsOf(series, (own) => own.map((each) =>
    ({x: measure.of(each), y: names.indexOf(each.problem), ...caseMark(each, cases)})));
  for (const dataset of datasets) {
    Object.assign(dataset, {
      pointStyle: 'rect',
      rotation: 0,
      maxBarThickness: 22,
      borderWidth: 1,
      borderSkipped: false,
    });
  }
  return {
    type: 'bar',
    labels,
    datasets,
    x: linearAxis(measure.title, measure.text, {beginAtZero: true}),
    y: {grid: {display: false}, ticks: {autoSkip: false}},
    options: {indexAxis: 'y', parsing: false},  // So that a y is the index of its label.
  };
}

function rateFigure({cases, size}) {
  const hasOneSetting = distinct(cases.map(settingsText)).length === 1;
  const {series, isBest} = seriesOf(cases, hasOneSetting);
  const measure = measureOf(cases);
  const title = joined([cases[0].workload, cases[0].place]);
  const cached = cases.filter(ranFromCache).length;
  const note = joined([sharedParams(cases), hasOneSetting && settingsText(cases[0]),
    isBest && 'each solution with its best knobs',
    !size && measure.title === 'GB/s' && cached > 0 &&
      `${cached === cases.length ? 'all' : 'some'} ran from the cache`]);
  const name = `rates of ${cases[0].id}`;
  if (size) return figure(title, note, () => againstSize(cases, series, measure, size), {name});
  const labels = problemLabels(cases);
  const lines = Math.ceil(greatest(labels.map((pairs) => pairs.length)) / 3);
  const rowHeight = Math.max(lines > 1 ? 14 * lines + 14 : 30, 12 + 11 * series.size);
  return figure(title, note, () => asBars(cases, series, measure),
    {name, height: Math.min(900, 100 + labels.length * rowHeight)});
}

/** The cases all have a time. */
export function ratesSection(cases) {
  const sweeps = sweepsOf(cases).filter((sweep) => sweep.cases.length > 1);
  sweeps.sort((a, b) => Boolean(b.size) - Boolean(a.size));
  return sweeps.length > 0 && section('rates', 'Rates',
    'Each solution’s rate, from its median. A hollow mark ran from the cache.',
    gallery(sweeps.map((sweep) => () => rateFigure(sweep))));
}
