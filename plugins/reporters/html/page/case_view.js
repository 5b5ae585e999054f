// One case in full.
import {accuracyText, efficiencyText, hasTime, ratioText} from './cases.js';
import {badge, el, factList, tiles} from './dom.js';
import {dumpTables} from './dump.js';
import {countText, dateText, isNumber, joined, marginText, numberText, rateText, shareText,
  timesText, timeText} from './format.js';
import {message, prose} from './prose.js';
import {distributionFigure, samplesFigure} from './samples.js';
import {gaugeOf, traceFigures} from './traces.js';

function mapValues(map, change) {
  return Object.fromEntries(Object.entries(map || {}).map(([key, value]) => change(key, value)));
}

function headlineTiles(each) {
  const {time, metrics, time_ns: {ci_low: low, ci_high: high}} = each;
  const margin = marginText(time, low, high);
  return tiles([
    ['Median', timeText(time), margin ? `${margin} at 95%` : 'no interval'],
    ['Arithmetic', rateText(metrics.gflops, 'FLOP')],
    ['Memory', rateText(metrics.gbps, 'B')],
    ['Of peak', efficiencyText(each)],
    ['Speed-up', each.baseline === each.id ? 'baseline' : timesText(metrics.speedup),
      marginText(metrics.speedup, metrics.speedup_low, metrics.speedup_high)],
    ['Rank', each.hasRivals && countText(each.rank + 1), {
      fastest: 'the fastest',
      tied: 'tied for fastest',
      behind: `${ratioText(each, 'vs_fastest')} the fastest’s time`,
    }[each.standing]],
  ]);
}

function sensorFacts(sensors) {
  const {units, ...readings} = sensors || {};
  return mapValues(readings, (name, value) => sensorFact(name, value, units));
}

function sensorFact(name, value, units) {
  const [title, unit, factor] = gaugeOf(name, units);
  if (!value || !isNumber(value.mean)) return [unit ? `${name} (${unit})` : name, value];
  const [mean, min, max] = [value.mean, value.min, value.max].map((n) => numberText(n * factor));
  return [`${title} ${unit && `(${unit})`}`, `${mean}, from ${min} to ${max}`];
}

function briefFact(key, value) {
  const isLong = isNumber(value) && !Number.isInteger(value) && !/_(ns|bytes)$/.test(key);
  return [key, isLong ? numberText(value) : value];
}

/** In the units that the rest of the page gives it. */
function metricFact(name, value) {
  const rate = name.match(/^(?:effective_|fastest_|peak_)?(gflops|gbps)$/);
  if (rate) return [name, rateText(value, rate[1] === 'gbps' ? 'B' : 'FLOP')];
  if (/^(speedup|vs_fastest|vs_slowest)(_low|_high)?$/.test(name)) return [name, timesText(value)];
  if (/^(efficiency|rms_error|rms_tolerance)$/.test(name)) return [name, shareText(value)];
  return briefFact(name, value);
}

function factBlocks(each) {
  const blocks = {
    Time: mapValues(each.time_ns, (key, ns) => [key, timeText(ns)]),
    Metrics: mapValues(each.metrics, metricFact),
    Sensors: sensorFacts(each.sensors),
    Method: {...each.method, warmup_iterations: each.warmup_iterations,
      started: dateText(each.started)},
    Parameters: each.params,
    Knobs: each.knobs,
    Check: mapValues(each.validation, metricFact),
    Tensors: Object.fromEntries((each.tensors || []).map(({name, role, dtype, sizes}) =>
      [name, joined([role, dtype, (sizes || []).join(' × ')])])),
    Details: each.details,
    Roofline: each.roofline,
  };
  return el('div.blocks', {}, Object.entries(blocks).map(([title, facts]) => {
    const list = factList(facts);
    return list && el('div', {}, el('h3', {}, title), list);
  }));
}

function listing(title, lines) {
  return lines.length > 0 && [el('h3', {}, title), el('pre', {tabindex: 0}, lines.join('\n'))];
}

export function caseContent(each) {
  const doubts = [...each.warnings];
  if (hasTime(each)) {
    if (each.validation.verdict !== 'passed') doubts.push('The answer was not checked.');
    if (each.tuning === 'screened') doubts.push('The search dropped it after a few samples.');
    else if (each.converged === false) doubts.push('It reached a cap before its time settled.');
  }
  return [
    message(each.message),
    message(accuracyText(each)),
    doubts.map((text) => el('p.caution', {}, badge('warn', 'warning'), ' ', prose(text))),
    hasTime(each) ? headlineTiles(each) : el('p.muted', {}, 'This case has no time.'),
    dumpTables(each),
    el('div.gallery', {},
      each.histogram && [samplesFigure(each), distributionFigure(each)],
      traceFigures(each).map((make) => make())),
    factBlocks(each),
    listing('Log', (each.log || []).map(({level, text}) => `${level}: ${text}`)),
  ];
}
