/** How the API server begins an event of a pod. Only strings come before the uid. */
const POD_EVENT =
  /^\{"type":"\w+","object":\{"kind":"Pod","apiVersion":"v1","metadata":\{(?:"\w+":"[^"]*",)*?"uid":"([\w-]+)"/;
const OPENING_BYTES = 1024;

/**
 * The events of pods that a later one replaces, found without parsing them. A storm is mostly pods passing through their
 * phases. The other kinds are left alone, since their changes are people's edits, which explain incidents.
 */
export function supersededIn(lines: readonly Buffer[]): Set<Buffer> {
  const [superseded, latest] = [new Set<Buffer>(), new Map<string, Buffer>()];
  for (const line of lines) {
    const uid = POD_EVENT.exec(line.toString('latin1', 0, OPENING_BYTES))?.[1];
    if (uid === undefined) continue;
    const earlier = latest.get(uid);
    if (earlier) superseded.add(earlier);
    latest.set(uid, line);
  }
  return superseded;
}
