// The three answers at the top: is the job healthy, is it behind, and what holds it back?
import {count, duration, html, percent, show} from './dom.js';

const TONES = {RUNNING: 'good', STANDBY: 'good', SLOW: 'warn', STARTING: 'warn', STOPPED: 'plain'};
const WORK = {READING: 'reading', COMPUTING: 'computing', CALL: 'a call', SINK: 'a sink', JOURNAL: 'the journal'};

/** Below this share of its time in batches, a job could do much more. */
const BUSY = 0.7;

function answer(id, question, tone, verdict, detail) {
  show(id, html('h2', {}, question), html('b', {class: tone}, verdict), html('p', {}, detail));
}

export function showHealth(health, detail, problem) {
  const tone = TONES[health] ?? 'bad';
  answer('health', 'Health', tone, health.toLowerCase(), detail);
  // A decision is a setting on a line of its own.
  show('problem', problem.split(/^ *(recovery\.\S+=.*)$/m).map((text, at) => at % 2 ? html('code', {}, text) : text));
  Object.assign(document.getElementById('problem'), {hidden: !problem, className: tone === 'warn' ? tone : 'bad'});
}

function aboutHealth({health, now, lastProgressAt, standby, upkeep}) {
  const quiet = duration(Math.max(0, now - lastProgressAt));
  const ready = upkeep.standbys?.filter(other => other.isReady).length;
  return {
    STARTING: 'It connects, and loads its state.',
    RUNNING: 'It commits what comes.' + (ready === undefined ? '' : ready === 0 ? ' No standby is ready.' : ` Standbys ready: ${ready}.`),
    STANDBY: `It is ${duration(standby?.delayMillis ?? 0)} behind the owner.`,
    SLOW: `No progress for ${quiet}.`,
    WAITING: `No progress for ${quiet}. It keeps trying.`,
    STALLED: `No progress for ${quiet}. /healthz fails.`,
    STOPPED: 'It was asked to stop.',
    FAILED: 'Nothing is lost. Mend the cause, and start it again.',
  }[health];
}

function behind({pace: {lag, catchUpMillis}, standby}) {
  if (lag === null) return ['plain', 'unknown', standby ? 'A standby reads no input.' : 'The end of the input is not known.'];
  const waiting = `${count(lag)} records wait.`;
  if (catchUpMillis === 0) return ['good', 'no', lag === 0 ? 'All input is committed.' : `${count(lag)} records wait for the next batch.`];
  if (catchUpMillis === null) return ['warn', 'yes', `${waiting} It is too early to say for how long.`];
  // JSON has no number for infinity, which comes as text.
  if (!Number.isFinite(catchUpMillis)) return ['bad', 'yes, and not catching up', waiting];
  return ['warn', `yes, for ${duration(Math.max(1000, Math.round(catchUpMillis / 1000) * 1000))} more`, waiting];
}

function bottleneck({health, pace, profile}) {
  if (health !== 'RUNNING') return ['plain', 'unknown', 'No batches are finishing.'];
  if (pace.rate === 0 && pace.lag === 0) return ['good', 'none', 'It has nothing to do.'];
  if (!profile) return ['plain', 'unknown', 'No batch has had input yet.'];
  const parts = [...profile.operators, {work: 'JOURNAL', callSite: 'the journal', share: profile.journalShare}];
  const shareOf = work => parts.filter(part => part.work === work).reduce((sum, part) => sum + part.share, 0);
  const [work] = Object.keys(WORK).sort((a, b) => shareOf(b) - shareOf(a));
  const [most] = parts.filter(part => part.work === work).sort((a, b) => b.share - a.share);
  const where = `${percent(shareOf(work))} of a batch is ${WORK[work]}` + (work === 'JOURNAL' ? '.' : `, most of it in ${most.callSite}.`);
  const isBehind = pace.catchUpMillis !== 0, idles = pace.busy !== null && pace.busy < BUSY;
  if (isBehind) return idles ? ['warn', 'reading', 'Between batches it waits for its input to be fetched.'] : ['warn', WORK[work], where];
  if (pace.busy === null) return ['good', 'none', where];
  return [idles ? 'good' : 'plain', idles ? 'none' : WORK[work], `Busy ${percent(pace.busy)} of the time. ${where}`];
}

export function showAnswers(status) {
  showHealth(status.health, aboutHealth(status), status.problem);
  answer('behind', 'Behind', ...behind(status));
  answer('bottleneck', 'Bottleneck', ...bottleneck(status));
}
