// The dialog that shows a case. It has an entry in the browser's history, so Back closes it.
import {caseContent} from './case_view.js';
import {settingsText, statusTone} from './cases.js';
import {discardCharts} from './charts.js';
import {badge, button, el, fill} from './dom.js';
import {countText, joined} from './format.js';

let lastShown = {among: []};
/** From a call of `history.back` until it has happened. */
let isGoingBack = false;

/** NaN if the page's address names no case. */
const addressedIndex = () => (location.hash.match(/^#case-(\d+)$/) || [])[1] - 1;

/** Cases that are stepped through share one entry. */
function addToHistory(each) {
  const address = `#case-${each.index + 1}`;
  if (addressedIndex() >= 0) history.replaceState(history.state, '', address);
  else history.pushState({...history.state, isAfterPage: true}, '', address);
}

/** Before a case that a link opened, the history has some other page, which must not come back. */
function removeFromHistory() {
  if (isGoingBack || Number.isNaN(addressedIndex())) return;
  isGoingBack = Boolean((history.state || {}).isAfterPage);
  if (isGoingBack) history.back();
  else history.replaceState(history.state, '', location.href.split('#')[0]);
}

function caseDialog() {
  const made = document.querySelector('dialog');
  if (made) return made;
  const dialog = el('dialog', {
    'aria-labelledby': 'case-title',
    click: (event) => event.target === dialog && dialog.close(),
    close: () => dialog.open || removeFromHistory(),
  });
  return document.body.appendChild(dialog);
}

/** The buttons and the arrow keys step through `among`. */
export function showCase(each, among) {
  const dialog = caseDialog();
  const place = among.indexOf(each);
  const stepper = (text, step) => {
    const control = button(text, () => showCase(among[place + step], among));
    control.disabled = !among[place + step];
    return control;
  };
  const controls = [stepper('Previous', -1), stepper('Next', 1),
    button('Close', () => dialog.close())];
  const focused = [...dialog.querySelectorAll('.controls button')].indexOf(document.activeElement);
  const keydown = ({key, target, altKey, metaKey}) => {
    const control = controls[['ArrowLeft', 'ArrowRight'].indexOf(key)];
    const isBackOrForward = altKey || metaKey;
    if (control && !isBackOrForward && target.tagName !== 'PRE') control.click();
  };

  lastShown = {each, among};
  if (!isGoingBack) addToHistory(each);
  discardCharts(dialog);
  fill(dialog, el('article', {keydown, tabindex: -1},
    el('div.controls', {}, badge(statusTone(each.status), each.status),
      el('span', {}, `${countText(place + 1)} of ${countText(among.length)}`), controls),
    el('h2', {id: 'case-title'}, each.problem),
    el('p.lead', {}, joined([each.run, each.place, each.label, settingsText(each)])),
    caseContent(each)));
  if (!dialog.open) dialog.showModal();
  (focused >= 0 && !controls[focused].disabled ? controls[focused] : controls[2]).focus();
}

/** From here on, the dialog shows the case that the page's address names, and no other. */
export function followAddress(cases) {
  const follow = () => {
    const each = cases[addressedIndex()];
    const dialog = document.querySelector('dialog[open]');
    const wasGoingBack = isGoingBack;
    isGoingBack = false;
    if (wasGoingBack && dialog) addToHistory(lastShown.each);  // It was opened again meanwhile.
    else if (each) showCase(each, lastShown.among.includes(each) ? lastShown.among : cases);
    else if (dialog) dialog.close();
  };
  follow();
  addEventListener('hashchange', follow);
}
