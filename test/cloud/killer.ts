/** A run of a formula never calls these, so scorecard.test.ts kills them. */
export const SCORECARD_STEPS = ['sortTrips', 'totalTrips', 'sampleDrivers', 'combine'];

/** These write only for a book of several shards. */
export const SHARDED_STEPS = ['planSurvey', 'surveyRows', 'scan', 'countIds'];

/** One place in the code that writes: a function, an operation, and the kind of key. */
function placeOf({ caller, operation, key }) {
  const isOneOfMany =
    operation === 'CopyObject' ||
    key.includes('/listings/') ||
    /^models\/.*\/(model|coefficients|metrics|report)\.\w+$/.test(key);
  const name = isOneOfMany || key.includes('--', key.lastIndexOf('/')) ? '' : key.split('/').at(-1).replace(/\d+/g, '');
  return `${caller} ${operation} ${key.split('/')[0]} ${name}`;
}

/** Kills at each place not yet tried, but no function more often than it is retried. */
export function killer(tried) {
  const kills = new Map();
  const dead = new Set();
  return (call) => {
    const count = kills.get(call.caller) ?? 0;
    if (!call.isWrite || dead.has(call.sandbox) || count === (['nightly', 'dispatch'].includes(call.caller) ? 2 : 5))
      return undefined;
    const fault = ['kill-before', 'kill-after'].find((when) => !tried.has(`${when} ${placeOf(call)}`));
    if (!fault) return undefined;
    tried.add(`${fault} ${placeOf(call)}`);
    kills.set(call.caller, count + 1);
    dead.add(call.sandbox);
    return fault;
  };
}
