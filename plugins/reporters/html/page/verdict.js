// The box at the top of a page: a headline, and the findings behind it.
import {el, folded, inSteps} from './dom.js';
import {countText} from './format.js';
import {byMedium} from './print.js';

export function verdictBox(tone, headline, ...content) {
  return el(`section.verdict.card.${tone}`, {id: 'verdict'}, el('h2', {}, headline), content);
}

/** A list under a title; nothing, if there are no items. `render` gives an item's content. */
export function findings(title, items, render, {isFolded = false, step = 5} = {}) {
  if (items.length === 0) return null;
  const list = () => inSteps('ul', items, (item) => el('li', {}, render(item)), {step});
  const unfolded = () => el('div.findings', {}, el('h3', {}, title), list());
  return isFolded ? byMedium(() => folded(title, list), unfolded) : unfolded();
}

export const andMore = (count) =>
  count > 0 && el('span.muted', {}, ` and ${countText(count)} more`);
