// Several runs: a row for each id, and a column for each run.
import {showCase} from './case_dialog.js';
import {hasTime, statusTone} from './cases.js';
import {badge, el, section} from './dom.js';
import {changeText, marginText, timeText} from './format.js';
import {groupsOf} from './lists.js';
import {briefMessage} from './prose.js';
import {Table} from './table.js';

/** With the widest interval that the two medians' own allow. */
function changeOf(own, first) {
  const ratio = own.time / first.time;
  const [{ci_low: low, ci_high: high}, {ci_low: firstLow, ci_high: firstHigh}] =
    [own.time_ns, first.time_ns];
  if (!low || !firstLow) return changeText(ratio);
  return `${changeText(ratio)} ${marginText(ratio, low / firstHigh, high / firstLow)}`;
}

/** `first` is the same case in the first run. */
function runCell(own, first) {
  if (!own) return el('span.muted', {}, 'absent');
  const status = own.status !== 'ok' && badge(statusTone(own.status), own.status);
  if (!hasTime(own)) return status;
  const change = first && hasTime(first) ? changeOf(own, first) : '';
  return [status && [status, ' '], timeText(own.time),
    own !== first && [change && ' ', el('span.change', {}, change)]];
}

/** Why cases did not pass: each reason once, after the runs that give it. */
function reasonsOf(row) {
  const alike = groupsOf(row.filter((each) => each.status !== 'ok'), (each) => each.message);
  return alike.length > 0 && alike.map((group) => el('p', {},
    `${group.map((each) => each.run).join(', ')}: `, briefMessage(group[0].message)));
}

export function sideBySideSection({runs}, cases) {
  if (!runs) return null;
  const labels = runs.map((run) => run.label);
  const caseOf = (row, label) => row.find((each) => each.run === label);
  const column = (label) => ({
    title: label,
    isNumeric: true,
    key: (row) => (caseOf(row, label) || {}).time,
    cell: (row) => runCell(caseOf(row, label), caseOf(row, labels[0])),
    choiceOf: (row) => caseOf(row, label),
  });
  const table = new Table({
    name: 'runs side by side',
    rows: groupsOf(cases, (each) => each.id)
      .map((row) => row.sort((a, b) => labels.indexOf(a.run) - labels.indexOf(b.run))),
    columns: [{title: 'Case', key: ([each]) => each.id}, ...labels.map(column)],
    pageSize: 20,
    numbersOnPaper: 4,
    hiddenText: (row) => row.map((each) => each.message),
    noteOf: reasonsOf,
    choose: (row, _, each = row[0]) => showCase(each, row),
  });
  return section('runs', 'Side by side',
    `Each median, and its change from ${runs[0].label}. A change may also be the machine’s ` +
    'drift between the runs.', table.parts);
}
