// The elements around a wrong answer: a table for each tensor, with the wrong element marked.
import {badge, el} from './dom.js';
import {isNumber} from './format.js';

/** As a message names it: d[3, 17]. */
function elementName(name, sizes, index) {
  const indices = [];
  let rest = index;
  for (const size of sizes.slice(1).reverse()) {
    indices.unshift(rest % size);
    rest = Math.floor(rest / size);
  }
  return `${name}[${[rest, ...indices].join(', ')}]`;
}

/** With the digits that a message gives it. */
function elementText(value, dtype) {
  const isRounded = isNumber(value) && !Number.isInteger(value) && dtype !== 'f64';
  return String(isRounded ? Number(value.toPrecision(10)) : value);
}

function dumpTable({name, first, values, wrong, expected}, tensors) {
  const {sizes = [], dtype} = tensors.find((tensor) => tensor.name === name) || {};
  const hasExpected = expected !== undefined;
  const row = (value, place) => {
    const isWrong = first + place === wrong;
    return el(isWrong ? 'tr.wrong.bad' : 'tr', {},
      el('td', {}, elementName(name, sizes, first + place),
        isWrong && [' ', badge('bad', 'wrong')]),
      el('td.number', {}, elementText(value, dtype)),
      hasExpected && el('td.number', {}, isWrong && elementText(expected, dtype)));
  };
  return el('table', {},
    el('thead', {}, el('tr', {}, el('th', {}, 'Element'), el('th.number', {}, 'Value'),
      hasExpected && el('th.number', {}, 'Expected'))),
    el('tbody', {}, values.map(row)));
}

export function dumpTables({dump = [], tensors = []}) {
  if (dump.length === 0) return null;
  const notes = [
    isNumber(dump[0].wrong) && 'Only the first fault is marked: others may be wrong too.',
    dump.length > 1 && 'The other tensors are shown at the same offset.'];
  return [el('h3', {}, 'Around the wrong answer'),
    el('p.lead', {}, notes.filter(Boolean).join(' ')),
    el('div.dump', {}, dump.map((each) => el('div.sheet', {}, dumpTable(each, tensors))))];
}
