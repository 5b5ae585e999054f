// Reads the page's data, and shows it.
import {drawNext, redrawAll} from './charts.js';
import {showComparison} from './comparison_page.js';
import {showRun} from './run_page.js';
import {unpack} from './unpack.js';

const report = unpack(document.getElementById('data').textContent);
const showReport = report.kind === 'run' ? showRun : showComparison;
showReport(document.querySelector('main'), report.head, report.cases);
setTimeout(drawNext);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redrawAll);
