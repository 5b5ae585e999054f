// A table to sort and filter. On screen it holds one page of rows at a time, however many it has.
import {button, el, fill, unprintedNote} from './dom.js';
import {countText, joined} from './format.js';
import {chunks, groupBy} from './lists.js';
import {byMedium} from './print.js';
import {sortedRows, wordFilter} from './table_rows.js';
import {savedView, saveView} from './view_state.js';

const TABLE_DEFAULTS = {
  pageSize: 50,
  hasFilter: true,
  hiddenText: () => '',
  insteadOf: () => null,
  noteOf: () => null,
  onPage: () => {},
  scrollsFrom: Infinity,
  rowsOnPaper: 10000,
  numbersOnPaper: Infinity,
};

const cellContent = (column, row) => (column.cell || column.key)(row);

/**
 * A column has a `title`, and a `key` that sorts a row. It may have
 *
 *   cell            what it shows of a row, if the key itself will not do
 *   isNumeric       these columns come last
 *   isUnsearched    the filter searches all that a row shows in the other columns
 *   choiceOf        what a click on its cell chooses in place of the row; undefined for nothing
 *
 * Of the options, all but the first three may be left out:
 *
 *   name, rows, columns
 *   hiddenText      what else the filter searches in a row
 *   facet           `{title, of}`: a menu of the values that `of` gives
 *   insteadOf       for a row with no numbers, what takes the place of the numeric columns
 *   noteOf          what to show on a line under a row
 *   choose          called with a row that is clicked, all that pass the filter, and any choice
 *   onPage          called with the rows on show
 *   scrollsFrom     from this width of the window, a table that is too wide scrolls. Below it, the
 *                   cells of each row wrap
 *   rowsOnPaper     the most rows to print
 *   numbersOnPaper  the most numeric columns in a printed table. More tables follow with the rest
 */
export class Table {
  constructor(options) {
    Object.assign(this, TABLE_DEFAULTS, options);
    const saved = savedView(this.name) || {};
    this.withWords = wordFilter((row) => this.searchedContent(row));
    this.heads = this.columns.map((column, index) =>
      el(column.isNumeric ? 'th.number' : 'th', {scope: 'col'},
        button(column.title, () => this.change(() => this.sortBy(index)))));
    this.body = el('tbody', {});
    this.controls = this.makeControls(saved);
    this.sheet = byMedium(
      () => el('div.sheet', {tabindex: 0, role: 'region', 'aria-label': this.name},
        el('table', {}, el('thead', {}, el('tr', {}, this.heads)), this.body)),
      () => this.paperCopy());
    let width = innerWidth;
    addEventListener('resize', () => {
      // A phone's height changes as it scrolls, and a new layout would lose the reader's place.
      if (width === innerWidth) return;
      width = innerWidth;
      this.sheet.classList.remove('wrapped');
      this.wrapIfTooWide();
    });
    this.sort(saved.order || {});
    this.filter(saved.first);
  }

  get parts() {
    return [this.controls, this.sheet];
  }

  /** Without `autocomplete`, Back would put old values into them and tell nobody. */
  makeControls({query = '', wanted}) {
    const refilter = () => this.change(() => this.filter());
    const turn = (pages) => this.change(() => this.show(this.first + pages * this.pageSize));
    this.search = el('input', {type: 'search', placeholder: 'Filter: words that a row must have',
      'aria-label': `Filter ${this.name}`, autocomplete: 'off', value: query, input: refilter});
    this.menu = this.facet && el('select',
      {'aria-label': this.facet.title, autocomplete: 'off', change: refilter},
      new Option(`Any ${this.facet.title}`, ''),
      [...groupBy(this.rows, this.facet.of)].map(([value, rows]) =>
        new Option(`${value} (${countText(rows.length)})`, value, value === wanted,
          value === wanted)));
    this.range = el('span', {role: 'status'});
    this.previous = button('Previous', () => turn(-1));
    this.next = button('Next', () => turn(1));
    const controls = el('div.controls', {}, this.search, this.menu,
      el('div.pager', {}, this.range, this.previous, this.next));
    controls.hidden = !this.hasFilter && !query;
    return controls;
  }

  get wanted() {
    return this.menu ? this.menu.value : '';
  }

  /** Does what the reader asked for, and remembers it. */
  change(action) {
    action();
    const {wanted, order, first} = this;
    saveView(this.name, {query: this.search.value, wanted, order, first});
  }

  /** Up, then down, then in the first order again. */
  sortBy(index) {
    const sign = this.order.index === index ? this.order.sign : 0;
    this.sort(sign < 0 ? {} : {index, sign: sign > 0 ? -1 : 1});
    this.filter();
  }

  sort(order) {
    const {index, sign} = this.order = order;
    const column = this.columns[index];
    for (const head of this.heads) head.removeAttribute('aria-sort');
    if (column) this.heads[index].setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    this.sorted = column ? sortedRows(this.rows, column, sign) : this.rows;
  }

  filter(first = 0) {
    const {wanted} = this;
    const rows = wanted ? this.sorted.filter((row) => this.facet.of(row) === wanted) : this.sorted;
    this.passed = this.withWords(rows, this.search.value);
    this.show(first < this.passed.length ? first : 0);
  }

  searchedContent(row) {
    const instead = this.insteadOf(row);
    const shown = this.columns.filter((column) =>
      !column.isUnsearched && !(instead && column.isNumeric));
    return [shown.map((column) => cellContent(column, row)), instead, this.noteOf(row),
      this.hiddenText(row)];
  }

  show(first) {
    const page = this.passed.slice(first, first + this.pageSize);
    const last = first + page.length;
    this.first = first;
    fill(this.body, page.map((row) => this.rowElements(row, this.columns, this.choose)));
    this.range.textContent = page.length === 0 ? 'No row matches'
      : `${countText(first + 1)}–${countText(last)} of ${countText(this.passed.length)}`;
    this.previous.disabled = first === 0;
    this.next.disabled = last === this.passed.length;
    this.previous.hidden = this.next.hidden = this.passed.length <= this.pageSize;
    this.onPage(page);
    queueMicrotask(() => this.wrapIfTooWide());  // A new table is not on the page yet.
  }

  wrapIfTooWide() {
    if (innerWidth < this.scrollsFrom && this.sheet.scrollWidth > this.sheet.clientWidth) {
      this.sheet.classList.add('wrapped');
    }
  }

  rowElements(row, columns, choose) {
    const instead = this.insteadOf(row);
    const note = this.noteOf(row);
    const shown = columns.filter((column) => !(instead && column.isNumeric));
    const cells = shown.map((column, index) => {
      const cell = column.isNumeric ? el('td.number', {'data-title': column.title}) : el('td', {});
      const choice = column.choiceOf && column.choiceOf(row);
      const content = cellContent(column, row);
      if (!choose || (column.choiceOf && !choice)) return fill(cell, content);
      cell.classList.add('choosable');
      cell.addEventListener('click', () => choose(row, this.passed, choice));
      // The button is for the keyboard. Its click reaches the cell.
      const hasButton = index === 0 || choice;
      return fill(cell, hasButton ? el('button.link', {type: 'button'}, content) : content);
    });
    const across = (name, colspan, content) => choose
      ? el(`${name}.choosable`, {colspan, click: () => choose(row, this.passed)}, content)
      : el(name, {colspan}, content);
    return [
      el('tr', {}, cells, instead && across('td.instead', columns.length - shown.length, instead)),
      note && el('tr.note', {}, across('td', columns.length, note))];
  }

  /** Every row that passes the filter, in the order that is on screen. */
  paperCopy() {
    const rows = this.passed.slice(0, this.rowsOnPaper);
    const words = this.columns.filter((column) => !column.isNumeric);
    const numbers = this.columns.filter((column) => column.isNumeric);
    const head = ({title, isNumeric}) =>
      el(isNumeric ? 'th.number' : 'th', {}, el('span', {}, title));
    const table = (columns) => el('table', {},
      el('thead', {}, el('tr', {}, columns.map(head))),
      el('tbody', {}, rows.map((row) => this.rowElements(row, columns))));
    const terms = joined([this.search.value.trim(), this.wanted]);
    return el('div.tables', {},
      terms && el('p.muted', {}, `Filtered by “${terms}”: ${countText(this.passed.length)} of ` +
        `${countText(this.rows.length)} rows.`),
      chunks(numbers, Math.min(numbers.length, this.numbersOnPaper))
        .map((some) => table([...words, ...some])),
      unprintedNote(this.passed.length - rows.length));
  }
}
