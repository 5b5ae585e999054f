// Whether a run can be acted on, and if not, why.
import {showCase} from './case_dialog.js';
import {fullName, hasTime, isFault, isFullyMeasured, statusTone, worstFirst} from './cases.js';
import {badge, el, link} from './dom.js';
import {counted, countText, joined} from './format.js';
import {groupBy, groupsOf} from './lists.js';
import {message, prose} from './prose.js';
import {andMore, findings, verdictBox} from './verdict.js';

/** In a search, a candidate that fails is no fault of the run: a problem without a winner is. */
function tuningHeadline({problems}) {
  const lost = problems.filter((problem) => !problem.winner).length;
  const all = counted(problems.length, 'problem');
  if (problems.length === 0) return ['bad', 'Nothing was tuned'];
  return lost > 0 ? ['bad', `No winner for ${countText(lost)} of ${all}`]
    : ['good', `Found a winner for ${problems.length > 1 ? 'each of ' : ''}${all}`];
}

const unmetIn = (run) => (run.runs || [run]).flatMap(({label, unmet}) =>
  (unmet || []).map(({reason}) => joined([label, reason])));

function sharesLine({solution, workload, device, settings, problems, right, peers}) {
  const share = (count) => `${countText(count)} (${Math.round(1000 * count / problems) / 10}%)`;
  const beside = peers.map((peer) => `; right and faster than ${peer.solution} in ` +
    share(peer.faster) + (peer.measured < problems
    ? `, which has no time in ${countText(problems - peer.measured)}` : ''));
  return `${solution} on ${counted(problems, 'problem')} of ${workload}, ${device}` +
    `${settings ? `@${settings}` : ''}: right in ${share(right)}${beside.join('')}`;
}

function headlineOf(run, cases) {
  const unmet = unmetIn(run).length;
  if (unmet > 0) return ['bad', `The machine does not meet ${counted(unmet, 'requirement')}`];
  if (run.tuning) return tuningHeadline(run.tuning);
  const tried = cases.filter((each) => each.status !== 'skipped').length;
  const faults = cases.filter(isFault).length;
  if (faults > 0) return ['bad', `${countText(faults)} of ${counted(tried, 'case')} did not pass`];
  if (tried === 0) return ['bad', 'Nothing was measured'];
  return ['good', `${counted(tried, 'case')} measured, and none failed`];
}

const oneOf = (cases) =>
  [link(fullName(cases[0]), () => showCase(cases[0], cases)), andMore(cases.length - 1)];

/** Each warning once, with the cases that it is about. */
function warningsOf(run, cases) {
  const pairs = cases.flatMap((each) => each.warnings.map((text) => ({text, each})));
  for (const each of cases.filter(hasTime)) {
    if (each.validation.verdict !== 'passed') {
      pairs.push({text: 'The answer was not checked.', each});
    }
  }
  return (run.warnings || []).map((text) => [text, []]).concat(
    [...groupBy(pairs, (pair) => pair.text)].map(([text, about]) =>
      [text, about.map((pair) => pair.each)]));
}

export function runVerdict(run, cases) {
  const [tone, headline] = headlineOf(run, cases);
  const isCut = [run, ...run.runs || []].some((each) => each.complete === false);
  const alike = (chosen) => groupsOf(chosen, (each) => `${each.status} ${each.message}`);
  const reason = (group) => [badge(statusTone(group[0].status), group[0].status), ' ',
    oneOf(group), message(group[0].message)];
  const faults = worstFirst(cases.filter(isFault));
  const skipped = cases.filter((each) => each.status === 'skipped');
  const unsettled = cases.filter((each) => isFullyMeasured(each) && each.converged === false);

  return verdictBox(isCut && tone === 'good' ? 'warn' : tone,
    isCut ? `Incomplete run. ${headline}` : headline,
    isCut && el('p', {}, 'It was cut short, so cases that it had not finished are missing here.'),
    el('p.counts', {}, [...groupBy(cases, (each) => each.status)].map(([status, group]) =>
      badge(statusTone(status), `${countText(group.length)} ${status}`))),
    findings('Unmet requirements', unmetIn(run), prose),
    findings('Right and faster', (run.shares || []).map(sharesLine), prose),
    findings(run.tuning ? 'Candidates that failed' : 'What failed, worst first', alike(faults),
      reason),
    findings('Warnings', warningsOf(run, cases),
      ([text, about]) => [about.length > 0 && oneOf(about), message(text)], {step: 3}),
    findings(`${counted(unsettled.length, 'case')} reached a cap before the time settled`,
      unsettled, (each) => link(fullName(each), () => showCase(each, unsettled)),
      {isFolded: true, step: 10}),
    findings(`${counted(skipped.length, 'case')} skipped`, alike(skipped), reason,
      {isFolded: true, step: 10}));
}
