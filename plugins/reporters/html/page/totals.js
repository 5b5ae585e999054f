// The suite's totals: each one's rate, and where its time goes.
import {showCase} from './case_dialog.js';
import {badge, el, inSteps, link, section, tiles} from './dom.js';
import {counted, countText, isNumber, joined, marginText, numberText, shareText, timeText}
  from './format.js';

function totalTiles(total) {
  const {items_per_s: rate, items_per_s_low: low, items_per_s_high: high} = total;
  return tiles([
    [`${total.unit}/s`, numberText(rate),
      isNumber(low) && isNumber(high) && `${numberText(low)} to ${numberText(high)}`],
    [total.items ? `time for ${countText(total.items)}` : 'time', timeText(total.time_ns),
      marginText(total.time_ns, total.time_low_ns, total.time_high_ns)]]);
}

function partRow(part, winner) {
  return el('tr', {},
    el('td', {}, part.name),
    el('td', {}, winner ? link(part.solution, () => showCase(winner, [winner])) : part.solution),
    el('td.number', {}, countText(part.times)),
    el('td.number', {}, timeText(part.time_ns)),
    el('td.number', {}, shareText(part.share), ' ',
      el('progress', {value: part.share, 'aria-hidden': 'true'})));
}

function totalCard({label, ...total}, cases) {
  const title = el('h3', {},
    joined([label, total.name, total.device, total.threads && counted(total.threads, 'thread')]));
  if (!isNumber(total.time_ns)) {
    const causes = total.parts.filter((part) => part.missing)
      .map((part) => `${part.name} (${part.missing})`);
    return el('article.card.total', {}, title,
      el('p', {}, badge('warn', 'no total'), ` for want of ${causes.join(', ')}`));
  }
  const winnerOf = (part) =>
    cases.find((each) => each.id === part.winner && (!label || each.run === label));
  const heads = ['Part', 'Solution', 'Times', 'Time', 'Share'].map((name, index) =>
    el(index > 1 ? 'th.number' : 'th', {scope: 'col'}, name));
  return el('article.card.total', {}, title,
    total.verified === false && el('p', {}, badge('warn', 'not every answer was checked')),
    totalTiles(total),
    el('div.sheet', {tabindex: 0, role: 'region', 'aria-label': title.textContent},
      el('table', {}, el('thead', {}, el('tr', {}, heads)),
        el('tbody', {}, [...total.parts].sort((a, b) => b.share - a.share)
          .map((part) => partRow(part, winnerOf(part)))))));
}

export function totalsSection(run, cases) {
  const totals = (run.runs || [run]).flatMap(({label, totals: own = []}) =>
    own.map((total) => ({label, ...total})));
  return totals.length > 0 && section('totals', 'Totals',
    'Each part counts with its fastest right solution. The parts were timed one at a time.',
    inSteps('div.stack', totals, (total) => totalCard(total, cases), {step: 8}));
}
