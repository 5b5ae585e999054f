// Paper cannot scroll, turn a table's page or unfold. So while the page is printed, each part that
// needs one of those is hidden, and a copy made for paper follows it.

const paperMakers = new WeakMap();
let isMakingCopies = false;

/** The element that `forScreen` gives. In print, the one that `forPaper` gives takes its place. */
export function byMedium(forScreen, forPaper) {
  if (isMakingCopies) return forPaper();
  const element = forScreen();
  element.classList.add('has-copy');
  paperMakers.set(element, forPaper);
  return element;
}

export function removePaperCopies() {
  for (const copy of document.querySelectorAll('.paper-only')) copy.remove();
  for (const element of document.querySelectorAll('.screen-only')) {
    element.classList.remove('screen-only');
  }
}

/** An open case is printed without the page behind it. */
export function addPaperCopies() {
  const printed = document.querySelector('dialog[open]') || document.querySelector('main');
  removePaperCopies();
  isMakingCopies = true;
  document.documentElement.classList.add('light');  // Charts read their colours from it.
  try {
    for (const element of printed.querySelectorAll('.has-copy:not(.has-copy *)')) {
      const copy = paperMakers.get(element)();
      copy.classList.add('paper-only');
      element.classList.add('screen-only');
      element.after(copy);
    }
  } finally {
    isMakingCopies = false;
    document.documentElement.classList.remove('light');
  }
}
