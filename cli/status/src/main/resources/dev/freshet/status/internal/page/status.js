// Asks the job for its status every second. The job works out each figure, and the page only shows it.
import {showAnswers, showHealth} from './answers.js';
import {chart} from './charts.js';
import {count, duration, short, show} from './dom.js';
import {showOperators, showRdds} from './lineage.js';
import {showStorage, showTables} from './tables.js';

const PERIOD = 1000, PATIENCE = 5000;

let last;

async function get(path) {
  const reply = await fetch(path, {signal: AbortSignal.timeout(PATIENCE)});
  if (!reply.ok) throw new Error((await reply.text()).trim());
  return reply.json();
}

function render(status) {
  const {standby, upkeep, pace, history, now} = status;
  last = {status, at: Date.now()};
  document.title = `${status.name} · ${status.health.toLowerCase()} · Freshet`;
  document.body.className = '';
  show('name', status.name);
  show('summary', [
    standby ? 'standby' : upkeep.standbys && 'owner',
    status.batch !== null && `batch ${count(status.batch)}`,
    `up ${duration(now - status.startedAt)}`,
    status.recoveries > 1 && `${count(status.recoveries)} recoveries`,
  ].filter(Boolean).join(' · '));
  showAnswers(status);
  const series = field => [...history.map(sample => [sample.at, sample[field]]), [now, pace[field]]];
  chart('rate', 'Rate', short, series('rate'), 'records per second');
  chart('lag', 'Lag', short, series('lag'), 'records not yet committed');
  chart('time', 'Batch time', duration, series('batchMillis'), 'from plan to commit');
  showOperators(status);
  showRdds(status.lineage);
  showTables(status);
}

/** A process that has said why it ends keeps that on show. */
function showSilence() {
  document.body.className = 'stale';
  const age = last ? `The figures below are ${duration(Date.now() - last.at)} old.` : '';
  if (['FAILED', 'STOPPED'].includes(last?.status.health)) {
    showHealth(last.status.health, `The process has ended. ${age}`, last.status.problem);
  } else {
    document.title = 'unreachable · Freshet';
    showHealth('UNREACHABLE', `The job does not answer. ${age}`, '');
  }
}

/** The figures on show are those of another process. */
function showStart() {
  document.body.className = 'blank';
  document.title = 'starting · Freshet';
  show('summary');
  showHealth('STARTING', 'A new process is loading the job.', last?.status.health === 'FAILED' ? `The last process failed: ${last.status.problem}` : '');
}

async function poll() {
  await get('api/status?page').then(
    status => {
      render(status);
      return get('api/rdds').then(showStorage, () => {});
    },
    error => error.message === 'starting' ? showStart() : showSilence(),
  ).finally(() => setTimeout(poll, PERIOD));
}

poll();
