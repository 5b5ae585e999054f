// A roofline for each device and number of threads.
import {logAxis} from './axes.js';
import {showCase} from './case_dialog.js';
import {ranFromCache, tipOf} from './cases.js';
import {figure, gallery} from './charts.js';
import {guide, withHollows, withoutOverlaps} from './datasets.js';
import {section} from './dom.js';
import {counted, joined, rateText, tickText} from './format.js';
import {distinct, greatest, groupBy, groupsOf, least} from './lists.js';
import {colour, look, markSize, slotsFor} from './palette.js';

const intensityOf = (each) => each.metrics.arithmetic_intensity;

/** The distinct ceilings of arithmetic, highest first, each with the types that are held to it. */
function ceilingsOf(cases) {
  const held = cases.filter((each) => each.metrics.peak_gflops > 0);
  return [...groupBy(held, (each) => each.metrics.peak_gflops)]
    .map(([gflops, under]) => ({gflops, types: distinct(under.map((each) => each.params.dtype))}))
    .sort((a, b) => b.gflops - a.gflops);
}

/** A ceiling that is unknown is not drawn. */
function roofs(ceilings, gbps, left, right) {
  const flat = ceilings.map(({gflops}, index) => guide(
    [[gbps ? gflops / gbps : left, gflops], [right, gflops]], colour('muted'),
    {borderDash: index > 0 ? [5, 4] : []}));
  if (!gbps) return flat;
  const ridge = ceilings.length > 0 ? ceilings[0].gflops / gbps : right;
  return [...flat, guide([[left, left * gbps], [ridge, ridge * gbps]], colour('muted'))];
}

function workloadDatasets(cases) {
  const workloads = groupBy(cases, (each) => each.workload);
  const slots = slotsFor('workloads', [...workloads.keys()]);
  return [...workloads].flatMap(([label, own]) => {
    const data = withoutOverlaps(own.map((each) => ({
      x: intensityOf(each),
      y: each.metrics.gflops,
      isHollow: ranFromCache(each),
      tip: () => tipOf(each),
      choose: () => showCase(each, cases),
    })));
    return withHollows({label, data, ...look(slots.get(label)), ...markSize(cases.length > 300)});
  });
}

function rooflineFigure(cases, run) {
  const [{place, method, run: runLabel}] = cases;
  const own = (run.runs || []).find((each) => each.label === runLabel) || run;
  const device = (own.devices || []).find((each) => each.id === place) || {};
  const ceilings = ceilingsOf(cases);
  const gbps = Math.max(0, greatest(cases.map((each) => each.metrics.peak_gbps || 0)));
  const roofNames = ceilings.map(({gflops, types}, index) =>
    `${types.filter(Boolean).join(', ') || 'arithmetic'}: ${rateText(gflops, 'FLOP')}` +
    (index > 0 ? ' (dashed)' : ''));
  if (gbps) roofNames.push(`memory: ${rateText(gbps, 'B')}`);

  const describe = () => {
    const ridges = gbps ? ceilings.map(({gflops}) => gflops / gbps) : [];
    const xs = cases.map(intensityOf).concat(ridges);
    const ys = cases.map((each) => each.metrics.gflops).concat(ceilings.map((c) => c.gflops));
    if (gbps) ys.push(gbps * least(xs));
    const [left, right] = [least(xs) / 2, greatest(xs) * 2];
    return {
      datasets: [...workloadDatasets(cases), ...roofs(ceilings, gbps, left, right)],
      x: logAxis('FLOP per byte', tickText, left, right),
      y: logAxis('GFLOP/s', tickText, least(ys) / 2, greatest(ys) * 2),
    };
  };
  return figure(
    joined([runLabel, place, method.threads && counted(method.threads, 'thread')]),
    `${device.name ? `${device.name}\n` : ''}${joined(roofNames) || 'No ceiling is known.'}`,
    describe, {height: 380});
}

export function rooflineSection(run, cases) {
  const placed = cases.filter((each) => intensityOf(each) > 0 && each.metrics.gflops > 0);
  const labels = (run.runs || []).map((each) => each.label);
  const groups = groupsOf(placed, (each) => `${each.place}/${each.method.threads}`)
    .flatMap((alike) => groupsOf(alike, (each) => each.run)
      .sort(([a], [b]) => labels.indexOf(a.run) - labels.indexOf(b.run)));
  return groups.length > 0 && section('roofline', 'Roofline',
    'The lines are the device’s ceilings. A hollow mark ran from the cache, so the memory’s ' +
    'slope does not bind it; one a few times the cache’s size may pass it too.',
    gallery(groups.map((group) => () => rooflineFigure(group, run))));
}
