// The sentences of assay and its plugins: notes, warnings, and the reasons for failures.
import {el} from './dom.js';
import {shortened} from './format.js';

/** It leaves alone a linker's `name', and a backtick that has no partner. */
const CODE_SPAN = /(?<![^\s(])`([^`'\s](?:[^`'\n]*[^`'\s])?)`(?![\w`])/;

/** What it has between backticks is shown as code. */
export const prose = (text) =>
  text.split(CODE_SPAN).map((part, index) => index % 2 === 1 ? el('code', {}, part) : part);

/** The lines after the first may be a compiler's, and stay exactly as they are. */
export function message(text) {
  if (!text) return null;
  const [first, ...rest] = text.trimEnd().split('\n');
  return el('p.message', {}, prose(first), rest.length > 0 && el('samp', {}, rest.join('\n')));
}

/** A message on one line: its first, and the first error among the rest. */
export function briefMessage(text) {
  const [first, ...rest] = (text || '').split('\n');
  const error = rest.find((line) => /\berror\b|undefined reference/i.test(line));
  return [prose(shortened(first, 300)), error && `: ${shortened(error.trim(), 200)}`];
}

/** A name or another fact, on a line of its own. */
export const aside = (text) => text && el('p.muted', {}, text);
