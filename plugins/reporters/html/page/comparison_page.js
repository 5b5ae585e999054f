// The page of a comparison.
import {CHARTS_ON_PAPER, discardCharts} from './charts.js';
import {badge, el, fill, firstItems, masthead, section} from './dom.js';
import {changeText, counted, countText, isNumber, joined, tickText, timeText} from './format.js';
import {chunks} from './lists.js';
import {machineCard, runSummary} from './machine.js';
import {byMedium} from './print.js';
import {aside, briefMessage, message, prose} from './prose.js';
import {allRatiosFigure, hasRatio, intervalText, namedRatiosFigure} from './ratios.js';
import {Table} from './table.js';
import {findings, verdictBox} from './verdict.js';

const VERDICT_TONES = new Map([['slower', 'bad'], ['broken', 'bad'], ['missing', 'bad'],
  ['unsure', 'warn'], ['faster', 'good'], ['same', 'quiet'], ['new', 'quiet']]);
const CASES_IN_A_PAGE = 25;

const verdictBadge = (verdict, text = verdict) =>
  badge(VERDICT_TONES.get(verdict) || 'quiet', text);

const reasonOf = (each) =>
  each.message || (each.verdict === 'missing' ? 'the new side does not have this case' : '');

function comparisonHeadline({passed, outcome, counts}, cases) {
  const all = counted(cases.length, 'case');
  const doubt = `the data cannot tell for ${countText(counts.unsure || 0)} of ${all}`;
  if (outcome === 'inconclusive') return `Inconclusive: ${doubt}`;
  if (passed) return counts.unsure > 0 ? `Passed, but ${doubt}` : `Passed on ${all}`;
  const failing = cases.filter((each) => each.fails).length;
  return failing > 0 ? `Failed on ${countText(failing)} of ${all}`
    : 'Failed: no case could be compared';
}

function comparisonVerdict(comparison, cases) {
  const {passed, outcome, counts, warnings = [], notes = []} = comparison;
  const shown = [...VERDICT_TONES.keys()].filter((name) => counts[name] > 0 || name === 'unsure');
  const unfailedTone = counts.unsure > 0 || warnings.length > 0 ? 'warn' : 'good';
  const finding = (each) => [verdictBadge(each.verdict), ` ${each.id} `,
    el('strong.whole', {}, changeText(each.ratio)),
    message(joined([intervalText(each), reasonOf(each)]))];

  return verdictBox(passed || outcome === 'inconclusive' ? unfailedTone : 'bad',
    comparisonHeadline(comparison, cases),
    el('p.counts', {}, shown.map((name) => counts[name] > 0
      ? verdictBadge(name, `${countText(counts[name])} ${name}`) : badge('quiet', `0 ${name}`))),
    findings('What failed, worst first', cases.filter((each) => each.fails), finding),
    findings('What may have failed', cases.filter((each) => each.may_fail), finding),
    findings('Warnings', warnings, prose, {step: Infinity}),
    findings('Notes', notes, prose, {step: Infinity}));
}

function comparedColumns() {
  const numeric = (title, key, text) =>
    ({title, isNumeric: true, key: (each) => each[key], cell: (each) => text(each[key], each)});
  const rounds = (count) => isNumber(count) ? countText(count) : '–';
  return [
    {title: 'Case', key: (each) => each.id,
      cell: (each) => [each.id, aside(each.old_id && `was ${each.old_id}`)]},
    {title: 'Verdict', key: (each) => each.verdict, cell: (each) =>
      [verdictBadge(each.verdict), ' ', each.fails && el('span.doubt', {}, 'fails the gate')]},
    numeric('Old', 'old_ns', (ns) => timeText(ns)),
    numeric('New', 'new_ns', (ns) => timeText(ns)),
    numeric('Change', 'ratio', changeText),
    numeric('Interval', 'ratio_low', (_, each) => intervalText(each)),
    numeric('Rounds', 'new_rounds',
      (count, each) => `${rounds(each.old_rounds)} / ${rounds(count)}`),
  ];
}

function comparedSection(cases, threshold) {
  const chartsOnPaper = () => firstItems('div.gallery',
    chunks(table.passed.filter(hasRatio), CASES_IN_A_PAGE), CHARTS_ON_PAPER,
    (some) => namedRatiosFigure('The cases of the table', some, threshold));
  const chart = byMedium(() => el('div', {}), chartsOnPaper);
  const table = new Table({
    name: 'cases',
    rows: cases,
    columns: comparedColumns(),
    pageSize: CASES_IN_A_PAGE,
    hiddenText: (each) => each.message,
    noteOf: (each) => reasonOf(each) && briefMessage(reasonOf(each)),
    facet: {title: 'verdict', of: (each) => each.verdict},
    onPage: (page) => {
      discardCharts(chart);
      fill(chart, page.some(hasRatio) &&
        namedRatiosFigure('The cases on this page of the table', page.filter(hasRatio), threshold));
    },
  });
  const measured = cases.filter(hasRatio);
  return section('cases', 'Cases', 'The change is of the new time against the old.',
    measured.length > CASES_IN_A_PAGE && allRatiosFigure(measured, threshold),
    table.controls, chart, table.sheet);
}

export function showComparison(main, comparison, cases) {
  const {old, new: fresh, method, threshold, fail_on: failOn = []} = comparison;
  const sections = [
    comparedSection(cases, threshold),
    section('machine', 'Machines', '', machineCard(old, 'Old'), machineCard(fresh, 'New')),
  ];
  const title = old.suite === fresh.suite ? old.suite : `${old.suite} → ${fresh.suite}`;
  const lines = [
    runSummary(old) && runSummary(fresh) && `${runSummary(old)} → ${runSummary(fresh)}`,
    joined([method === 'alternating' ? 'Old and new alternated in one run' : 'Separate runs',
      `threshold ${tickText(100 * threshold)}%`, `fails on ${failOn.join(', ') || 'nothing'}`])];
  fill(main, masthead('assay comparison', title, lines, sections),
    comparisonVerdict(comparison, cases), sections);
}
