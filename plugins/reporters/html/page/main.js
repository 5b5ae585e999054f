// Reads the page's data, and shows it.
import {discardPaperCharts, drawNext, redrawAll} from './charts.js';
import {showComparison} from './comparison_page.js';
import {el} from './dom.js';
import {showFleet} from './fleet_page.js';
import {showHistory} from './history_page.js';
import {showLinks} from './links_page.js';
import {addPaperCopies, removePaperCopies} from './print.js';
import {showRun} from './run_page.js';
import {unpack} from './unpack.js';
import {storeViews} from './view_state.js';

// A page that is blank, or lacks a chart, must not pass for a whole one.
addEventListener('error', ({error}) => {
  if (!error) return;
  document.body.prepend(el('p.verdict.card.bad', {role: 'alert'},
    `Part of this report could not be drawn: ${error.message}`));
});

const report = unpack(document.getElementById('data').textContent);
const showReport = {run: showRun, comparison: showComparison, fleet: showFleet,
  history: showHistory, links: showLinks}[report.kind];
showReport(document.querySelector('main'), report.head, report.cases);
setTimeout(drawNext);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redrawAll);
addEventListener('hashchange', storeViews);
addEventListener('beforeprint', addPaperCopies);
addEventListener('afterprint', () => {
  discardPaperCharts();
  removePaperCopies();
});
