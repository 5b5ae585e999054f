// The page's building blocks. Text enters the page only as text nodes, never as markup.
import {countText, valueText} from './format.js';
import {byMedium} from './print.js';

/**
 * `name` is a tag with any classes: 'p.note'. An attribute that is a function listens to the event
 * of its name. Children may be nested in lists, and those that are false or empty are left out.
 */
export function el(name, attributes, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(' ');
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(key, value);
    else element.setAttribute(key, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.textContent = '';
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export const button = (text, click) => el('button', {type: 'button', click}, text);
export const link = (text, click) => el('button.link', {type: 'button', click}, text);

/** `tone` is good, bad, warn or quiet. Each has a sign as well as a colour. */
export const badge = (tone, text) => el(`span.badge.${tone}`, {}, text);

export function section(id, title, lead, ...content) {
  return el('section', {id}, el('h2', {}, title), lead && el('p.lead', {}, lead), content);
}

/** Its content is made when it is first opened. */
export function folded(title, makeContent) {
  const details = el('details', {}, el('summary', {}, title));
  details.addEventListener('toggle', () => details.append(el('div', {}, makeContent())),
    {once: true});
  return details;
}

/** The members of a map that have a value; or null, if none has. */
export function factList(facts) {
  const rows = Object.entries(facts || {})
    .map(([key, value]) => [key, valueText(value, key)])
    .filter(([, text]) => text !== '')
    .map(([key, text]) =>
      [el('dt', {}, key.replace(/(.)_(ns|bytes)$/, '$1')), el('dd', {}, text)]);
  return rows.length > 0 ? el('dl', {}, rows) : null;
}

/** Figures at a glance, from `[name, text, note]`. Those with no text are left out. */
export function tiles(entries) {
  return el('div.tiles', {}, entries.filter(([, text]) => text).map(([name, text, note]) =>
    el('div', {}, el('span', {}, name), el('strong', {}, text), note && el('span', {}, note))));
}

export const unprintedNote = (count) =>
  count > 0 && el('p.unprinted.muted', {}, `${countText(count)} more did not fit in this print.`);

/** The first `most` of the items in an element of this name, and a count of the rest. */
export const firstItems = (name, items, most, render) => el('div', {},
  el(name, {}, items.slice(0, most).map((item) => render(item))),
  unprintedNote(items.length - most));

/** Shows `step` of the items in an element of this name, with a button for the next as many. */
export function inSteps(name, items, render, {step, mostOnPaper = 1000}) {
  const forScreen = () => {
    const holder = el(name, {});
    let shown = 0;
    const more = button('', () => showMore());
    const showMore = () => {
      for (const item of items.slice(shown, shown + step)) holder.append(render(item));
      shown = Math.min(shown + step, items.length);
      more.textContent = `Show more (${countText(items.length - shown)} left)`;
      more.hidden = shown === items.length;
    };
    showMore();
    return el('div.steps', {}, holder, more);
  };
  return byMedium(forScreen, () => firstItems(name, items, mostOnPaper, render));
}

/** The page's title, with links to its sections. */
export function masthead(kind, title, lines, sections) {
  document.title = `${title} · ${kind}`;
  return el('header', {},
    el('p.kind', {}, kind),
    el('h1', {}, title),
    lines.map((line) => line && el('p', {}, line)),
    el('nav', {'aria-label': 'Sections'},
      sections.map((each) => el('a', {href: `#${each.id}`}, each.firstChild.textContent))));
}
