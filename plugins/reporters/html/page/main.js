// Reads the page's data, and shows it.
import {drawNext, redrawAll} from './charts.js';
import {showComparison} from './comparison_page.js';
import {el} from './dom.js';
import {showFleet} from './fleet_page.js';
import {showRun} from './run_page.js';
import {unpack} from './unpack.js';

// A page that is blank, or lacks a chart, must not pass for a whole one.
addEventListener('error', ({error}) => {
  if (!error) return;
  document.body.prepend(el('p.verdict.card.bad', {role: 'alert'},
    `Part of this report could not be drawn: ${error.message}`));
});

const report = unpack(document.getElementById('data').textContent);
const showReport = {run: showRun, comparison: showComparison, fleet: showFleet}[report.kind];
showReport(document.querySelector('main'), report.head, report.cases);
setTimeout(drawNext);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redrawAll);
