// The tables below the lineage. One that the job has no use for is left out.
import {bytes, count, duration, html, note, show, table} from './dom.js';

function section(id, title, rows, columns, whenEmpty) {
  show(id, html('h2', {}, title), rows?.length ? table(rows, columns) : note(whenEmpty ?? ''));
  document.getElementById(id).hidden = !rows || (rows.length === 0 && !whenEmpty);
}

export function showTables({now, sources, sinks, states, calls, snapshot, standby, upkeep}) {
  const age = time => duration(Math.max(0, now - time));
  section('sources', 'Sources', sources, {
    Name: source => source.name,
    Partitions: source => source.partitions || 'unknown',
    Read: source => count(source.records),
    Lag: source => count(source.lag),
    Watermark: source => source.watermark === null ? 'none' : new Date(source.watermark).toJSON()?.replace('T', ' ').replace(/\.\d+Z/, ' UTC') ?? 'none',
  });
  section('sinks', 'Sinks', sinks, {Name: sink => sink.name, Kind: sink => sink.kind, Committed: sink => count(sink.records)});
  const stateColumns = {Name: state => state.name, Kind: state => state.kind, Keys: state => count(state.keys), Size: state => bytes(state.bytes)};
  section('states', 'State', states.filter(state => !state.isTable), stateColumns);
  section('tables', 'Tables', states.filter(state => state.isTable), stateColumns);
  section('calls', 'Calls', calls, {
    Name: call => call.name,
    Answered: call => count(call.answered),
    'Failed tries': call => count(call.failedTries),
    'Given up': call => count(call.failedRecords),
    'In flight': call => count(call.inFlight),
    Mean: call => duration(call.meanMillis),
  });
  section('snapshot', 'Last snapshot', snapshot ? [snapshot] : [], {
    Batch: last => count(last.batch),
    Age: last => age(last.at),
    Size: last => bytes(last.bytes),
    Took: last => duration(last.millis),
    'Since start': last => count(last.count),
  }, 'This process has taken none.');
  section('standbys', 'Standbys', standby ? null : upkeep.standbys, {
    Host: other => other.host,
    State: other => other.isReady ? 'ready' : 'not ready',
  }, 'None has been heard from.');
  section('saves', 'Saves', upkeep.saves && !standby ? [upkeep.saves] : null, {
    Newest: saves => saves.newestAt === null ? 'none known' : `${age(saves.newestAt)} ago`,
    Failures: saves => count(saves.failures),
    Problem: saves => saves.problem ? html('span', {class: 'bad'}, saves.problem) : 'none',
  });
}

/** Each batch leaves RDDs of the same name and origin, which share a row. */
export function showStorage(rdds) {
  const groups = new Map();
  for (const rdd of rdds.filter(rdd => rdd.isCached || rdd.externalBlockStoreSize > 0 && rdd.parentIds.length === 0)) {
    const key = JSON.stringify([rdd.name, rdd.callSite, rdd.storageLevel]);
    groups.set(key, [...groups.get(key) ?? [], rdd]);
  }
  const total = (group, field) => group.reduce((sum, rdd) => sum + rdd[field], 0);
  section('storage', 'Storage', [...groups.keys()].sort().map(key => groups.get(key)), {
    Name: ([rdd]) => rdd.name,
    'Made by': ([rdd]) => rdd.callSite,
    Level: ([rdd]) => rdd.storageLevel,
    RDDs: group => count(group.length),
    'Cached partitions': group => `${count(total(group, 'numCachedPartitions'))} of ${count(total(group, 'numPartitions'))}`,
    Memory: group => bytes(total(group, 'memSize')),
    Disk: group => bytes(total(group, 'diskSize')),
    Checkpoint: group => bytes(total(group, 'externalBlockStoreSize')),
  }, 'Nothing is stored.');
}
