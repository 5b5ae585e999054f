// A table to sort and filter. It holds one page of rows at a time, however many there are.
import {button, el, fill} from './dom.js';
import {countText} from './format.js';
import {groupBy} from './lists.js';

const NATURAL_ORDER = new Intl.Collator('en', {numeric: true});

/** Rows with no key come last in both directions. */
function sortedRows(rows, column, sign) {
  const keyed = rows.map((row) => ({row, key: column.key(row)}));
  const hasKey = ({key}) => column.isNumeric ? Number.isFinite(key) : Boolean(key);
  const compare = column.isNumeric ? (a, b) => a - b : NATURAL_ORDER.compare;
  return keyed.filter(hasKey).sort((a, b) => sign * compare(a.key, b.key))
    .concat(keyed.filter((each) => !hasKey(each))).map(({row}) => row);
}

/**
 * A column is `{title, key, cell, isNumeric}`: `key` sorts a row, and `cell` shows it if the key
 * itself will not do. Of the options, all but the first three may be left out:
 *
 *   name, rows, columns
 *   textOf      what the filter searches in a row
 *   facet       `{title, of}`: a menu of the values that `of` gives
 *   insteadOf   for a row with no numbers, the text that takes the place of the numeric columns
 *   choose      called with a row that is clicked, and all that pass the filter
 *   onPage      called with the rows on show
 */
export class Table {
  constructor(options) {
    Object.assign(this, {pageSize: 50, insteadOf: () => null, onPage: () => {}}, options);
    this.sorted = this.rows;
    this.search = el('input', {type: 'search', placeholder: 'Filter: words that a row must have',
      'aria-label': `Filter ${this.name}`, input: () => this.filter()});
    this.menu = this.facet && el('select',
      {'aria-label': this.facet.title, change: () => this.filter()},
      el('option', {value: ''}, `Any ${this.facet.title}`),
      [...groupBy(this.rows, this.facet.of)].map(([value, rows]) =>
        el('option', {value}, `${value} (${countText(rows.length)})`)));
    this.heads = this.columns.map((column, index) =>
      el(column.isNumeric ? 'th.number' : 'th', {scope: 'col'},
        button(column.title, () => this.sortBy(index))));
    this.body = el('tbody', {});
    this.range = el('span', {role: 'status'});
    this.previous = button('Previous', () => this.show(this.first - this.pageSize));
    this.next = button('Next', () => this.show(this.first + this.pageSize));

    this.controls = el('div.controls', {}, this.textOf && this.search, this.menu, this.range,
      this.previous, this.next);
    this.controls.hidden = !this.textOf && this.rows.length <= this.pageSize;
    this.sheet = el('div.sheet', {tabindex: 0, role: 'region', 'aria-label': this.name},
      el('table', {}, el('thead', {}, el('tr', {}, this.heads)), this.body));
    this.filter();
  }

  get parts() {
    return [this.controls, this.sheet];
  }

  /** Up, then down, then in the first order again. */
  sortBy(index) {
    const was = this.heads[index].getAttribute('aria-sort');
    for (const head of this.heads) head.removeAttribute('aria-sort');
    this.sorted = this.rows;
    if (was !== 'descending') {
      this.heads[index].setAttribute('aria-sort', was ? 'descending' : 'ascending');
      this.sorted = sortedRows(this.rows, this.columns[index], was ? -1 : 1);
    }
    this.filter();
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = this.menu ? this.menu.value : '';
    this.passed = this.sorted.filter((row) => {
      if (wanted && this.facet.of(row) !== wanted) return false;
      const text = words.length > 0 ? this.textOf(row).toLowerCase() : '';
      return words.every((word) => text.includes(word));
    });
    this.show(0);
  }

  show(first) {
    const page = this.passed.slice(first, first + this.pageSize);
    const last = first + page.length;
    this.first = first;
    fill(this.body, page.map((row) => this.rowElement(row)));
    this.range.textContent = page.length === 0 ? 'No row matches'
      : `${countText(first + 1)}–${countText(last)} of ${countText(this.passed.length)}`;
    this.previous.disabled = first === 0;
    this.next.disabled = last === this.passed.length;
    this.previous.hidden = this.next.hidden = this.passed.length <= this.pageSize;
    this.onPage(page);
  }

  rowElement(row) {
    const instead = this.insteadOf(row);
    const columns = this.columns.filter((column) => instead === null || !column.isNumeric);
    const cells = columns.map((column) =>
      el(column.isNumeric ? 'td.number' : 'td', {}, (column.cell || column.key)(row)));
    if (instead !== null) {
      cells.push(el('td.instead', {colspan: this.columns.length - columns.length}, instead));
    }
    if (!this.choose) return el('tr', {}, cells);
    // The button is for the keyboard. Its click reaches the row.
    fill(cells[0], el('button.link', {type: 'button'}, [...cells[0].childNodes]));
    return el('tr.choosable', {click: () => this.choose(row, this.passed)}, cells);
  }
}
