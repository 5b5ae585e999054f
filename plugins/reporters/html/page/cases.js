// A run's results, with what the page derives from them.
import {isNumber, joined, marginText, rateText, shareText, tickText, timesText, timeText}
  from './format.js';
import {groupsOf} from './lists.js';

const OPTIONAL_MAPS = ['params', 'knobs', 'method', 'metrics', 'roofline', 'validation', 'work',
  'time_ns', 'series'];
const NO_MEMBERS = Object.freeze({});

/**
 * Gives each result every map, and
 *
 *   time       its median, or null
 *   place      its device's id
 *   label      its solution with the knobs of its id
 *   hasRivals  whether it and another case of its problem have a time
 */
export function enrich(results) {
  results.forEach((each, index) => {
    for (const key of OPTIONAL_MAPS) each[key] = each[key] || NO_MEMBERS;
    const afterDevice = each.id.indexOf('/', (each.problem || '').length + 1) + 1;
    const end = each.settings ? -each.settings.length - 1 : undefined;
    each.index = index;
    each.warnings = each.warnings || [];
    each.time = isNumber(each.time_ns.median) ? each.time_ns.median : null;
    each.place = `${each.backend}:${isNumber(each.device) ? each.device : '-'}`;
    each.label = each.id.slice(afterDevice, end);
  });
  for (const rivals of groupsOf(results.filter(hasTime), (each) => each.contest)) {
    for (const each of rivals) each.hasRivals = rivals.length > 1;
  }
  return results;
}

export const hasTime = (each) => each.time !== null;
export const isFullyMeasured = (each) => hasTime(each) && each.tuning !== 'screened';
export const isFault = (each) => each.status !== 'ok' && each.status !== 'skipped';
export const fullName = (each) => joined([each.run, each.id]);
export const settingsText = (each) => each.settings ? `@${each.settings}` : '';
export const contestId = (each) => `${each.problem}/${each.place}${settingsText(each)}`;

/** A metric that is a ratio, with its interval. */
export const ratioText = ({metrics}, name) => [timesText(metrics[name]),
  marginText(metrics[name], metrics[`${name}_low`], metrics[`${name}_high`])].join(' ').trim();

export function standingText(each) {
  if (!each.hasRivals) return '';
  if (each.standing === 'fastest') return 'fastest';
  if (each.standing !== 'tied') return ratioText(each, 'vs_fastest');
  return each.rank === 0 ? 'tied' : `tied, ${ratioText(each, 'vs_fastest')}`;
}

export function statusTone(status) {
  if (status === 'ok') return 'good';
  if (status === 'skipped') return 'quiet';
  return status === 'missed' ? 'warn' : 'bad';
}

/** Cases that did not pass, with the gravest first. */
export function worstFirst(faults) {
  const order = ['missed', 'failed', 'timeout', 'crashed', 'wrong'];
  return [...faults].sort((a, b) => order.indexOf(b.status) - order.indexOf(a.status));
}

/** Whether its rate in bytes is the cache's, and so no memory bandwidth. */
export const ranFromCache = (each) =>
  each.roofline.fits_in_cache === true && each.method.cache === 'warm';

const escapesRoof = (each) => ranFromCache(each) && each.roofline.bound !== 'arithmetic';
export const efficiencyOf = (each) => escapesRoof(each) ? null : each.metrics.efficiency;

export function efficiencyText(each) {
  const {efficiency} = each.metrics;
  if (escapesRoof(each)) return 'in cache';
  if (efficiency === 1) return 'sets it';
  if (!isNumber(efficiency)) return '';
  return `${Math.round(100 * efficiency)}% ${each.roofline.bound === 'memory' ? 'mem' : 'flop'}`;
}

/** For a solution that was checked to a looser tolerance of its own. */
export const accuracyText = ({validation: {rms_error: error, rms_tolerance: tolerance}}) => joined([
  isNumber(error) && `rms error ${shareText(error)}`,
  isNumber(tolerance) && `tolerance ${shareText(tolerance, tickText)}`]);

/** What a chart says of a case on hover. */
export const tipOf = (each) => [
  each.problem,
  joined([each.run, each.place, each.label, settingsText(each)]),
  joined([timeText(each.time), rateText(each.metrics.gflops, 'FLOP'),
    rateText(each.metrics.gbps, 'B'), efficiencyText(each)]),
  accuracyText(each),
];
