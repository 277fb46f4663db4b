import {chart} from './charts.js';
import {bytes, count, duration, short, show, table} from './dom.js';
import {lineage} from './lineage.js';

const PERIOD = 1000, PATIENCE = 5000;
const TONES = {RUNNING: 'good', STANDBY: 'good', FAILED: 'bad', UNREACHABLE: 'bad'};

async function get(path) {
  const reply = await fetch(path, {signal: AbortSignal.timeout(PATIENCE)});
  if (!reply.ok) throw new Error((await reply.text()).trim());
  return reply.json();
}

function showPhase(phase, problem) {
  show('phase', phase.toLowerCase());
  document.getElementById('phase').className = `pill ${TONES[phase] ?? ''}`;
  show('problem', problem);
  document.getElementById('problem').hidden = !problem;
  document.body.classList.toggle('stale', phase === 'UNREACHABLE');
}

function showCharts({history, sources}) {
  const draw = (id, title, format, field, line, samples = history) =>
    chart(id, title, format, history.at(0)?.at, history.at(-1)?.at, samples.map(sample => [sample.at, sample[field]]), line);
  const busy = history.filter(sample => sample.batches > 0);
  const lag = sources.reduce((sum, source) => sum + source.lag, 0);
  draw('rate', 'Rate', short, 'records', {tone: 'blue', now: history.at(-1)?.records ?? 0, label: 'records per second'});
  draw('lag', 'Lag', short, 'lag', {tone: 'amber', now: lag, label: 'records waiting'});
  draw('time', 'Batch time', duration, 'batchMillis', {tone: 'green', now: busy.at(-1)?.batchMillis ?? 0, label: 'from plan to commit'}, busy);
}

function showTables(status) {
  show('sources', table(status.sources, {
    Name: source => source.name,
    Partitions: source => source.partitions,
    Read: source => count(source.records),
    Lag: source => count(source.lag),
    Watermark: source => source.watermark === null ? '–' : new Date(source.watermark).toJSON()?.replace(/\.\d+/, '') ?? '–',
  }, 'This job has no source.'));
  show('states', table(status.states, {
    Name: state => state.name,
    Kind: state => state.kind,
    Keys: state => count(state.keys),
    Size: state => bytes(state.bytes),
  }, 'This job keeps no state.'));
  show('sinks', table(status.sinks, {
    Name: sink => sink.name,
    Kind: sink => sink.kind,
    Committed: sink => count(sink.records),
  }, 'This job has no sink.'));
  show('snapshot', table(status.snapshot ? [status.snapshot] : [], {
    Batch: snapshot => count(snapshot.batch),
    Age: snapshot => duration(Math.max(0, status.now - snapshot.at)),
    Size: snapshot => bytes(snapshot.bytes),
    Took: snapshot => duration(snapshot.millis),
    'Since start': snapshot => count(snapshot.count),
  }, 'None since this process started.'));
}

/** Each batch leaves RDDs of the same name and origin, which share a row. */
function showStorage(rdds) {
  const groups = new Map();
  for (const rdd of rdds.filter(rdd => rdd.isCached || rdd.externalBlockStoreSize > 0 && rdd.parentIds.length === 0)) {
    const key = JSON.stringify([rdd.name, rdd.callSite, rdd.storageLevel]);
    groups.set(key, [...groups.get(key) ?? [], rdd]);
  }
  const total = (group, field) => group.reduce((sum, rdd) => sum + rdd[field], 0);
  show('storage', table([...groups.keys()].sort().map(key => groups.get(key)), {
    Name: ([rdd]) => rdd.name,
    'Made by': ([rdd]) => rdd.callSite,
    Level: ([rdd]) => rdd.storageLevel,
    RDDs: group => count(group.length),
    'Cached partitions': group => `${count(total(group, 'numCachedPartitions'))} of ${count(total(group, 'numPartitions'))}`,
    Memory: group => bytes(total(group, 'memSize')),
    Disk: group => bytes(total(group, 'diskSize')),
    Checkpoint: group => bytes(total(group, 'externalBlockStoreSize')),
  }, 'Nothing is stored.'));
}

function render(status, rdds) {
  const quiet = status.now - status.lastProgressAt;
  document.title = `${status.name} · Freshet`;
  show('name', status.name);
  show('summary', [
    `batch ${count(status.batch)}`,
    status.standby && `${duration(status.standby.delayMillis)} behind its owner`,
    `up ${duration(status.now - status.startedAt)}`,
    status.recoveries > 1 && `${count(status.recoveries)} recoveries`,
  ].filter(Boolean).join(' · '));
  showPhase(status.phase, status.problem || (status.phase === 'RUNNING' && quiet > 60_000 ? `No progress for ${duration(quiet)}.` : ''));
  showCharts(status);
  showTables(status);
  showStorage(rdds);
  lineage('lineage', status.lineage);
}

async function poll() {
  await Promise.all([get('api/status'), get('api/rdds')]).then(
    replies => render(...replies),
    error => error.message === 'starting'
      ? showPhase('STARTING', '')
      : showPhase('UNREACHABLE', 'The job does not answer. The figures below are the last that it gave.'),
  ).finally(() => setTimeout(poll, PERIOD));
}

poll();
