import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Lab } from '@/lab/lab';
import { waitUntil } from '@/lab/wait';
import { driftOf } from '@/lib/analysis/drift/drift-table';
import { driftReport, driftSummary, type DeclarationSource, type FieldDrift } from '@/lib/analysis/drift/report';
import { idOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { holdsDigest } from '@/lib/k8s/redaction';
import { EVERYTHING } from '@/lib/k8s/scope';
import { errorMessage } from '@/lib/k8s/text';
import { createEngine } from '@/server/cli/source-options';
import type { Engine } from '@/server/engine/engine';
import { yamlOf, type Apply, type DeclaredSet } from './appliers';
import { EDITS, pointerOf, seeded, stepsOf, type Edit, type Steps } from './edits';

const EDITS_PER_TYPE = 6;
const MOST_TRIES = 400;

export type Method = { name: string; declaration: DeclarationSource['type']; seed: number; apply: Apply };
/** `isRecorded`: the edit shows in `managedFields`. Scaling records no manager if `replicas` had none. */
type Made = Edit & { object: KubeObject; isRecorded: boolean };

/** Checks one lab in which the sets have been applied: untouched, then edited, then restored, then upgraded. */
export class Trial {
  readonly faults: string[] = [];
  private readonly objects: KubeObject[];
  private readonly file: string;

  constructor(
    private readonly lab: Lab,
    private readonly sets: readonly DeclaredSet[],
    private readonly method: Method,
  ) {
    this.objects = sets.flatMap(({ objects }) => objects);
    this.file = join(lab.folder, 'declared.yaml');
  }

  async run(): Promise<string> {
    const { lab, method, objects, file } = this;
    await writeFile(file, yamlOf(objects));
    const desired = method.declaration === 'file' ? [...this.sets.flatMap(({ crds }) => crds), file] : undefined;
    const engine = await createEngine({ kubeconfig: lab.kubeconfig, desired });
    if (engine === undefined) throw new Error('The lab has no kubeconfig.');
    try {
      const problem = await engine.start().firstSync();
      if (problem) throw new Error(problem.message);
      const untouched = await this.drift(engine);
      this.expectNone('untouched', untouched);
      const db = engine.read(EVERYTHING);
      for (const { message } of db.unreadable) this.faults.push(message);
      for (const id of objects.map(idOf)) {
        if (driftReport(db, id)?.declaration.type !== method.declaration) this.faults.push(`not compared: ${id}`);
      }
      const compared = driftSummary(db).compared[method.declaration];

      const noisy = await this.kubectlDiff();
      // No command restores a masked value, so the objects that hold one are not edited.
      const isMasked = (object: KubeObject): boolean =>
        holdsDigest(engine.read(EVERYTHING).topology.storedBody(idOf(object)));
      const edits = await this.edit(objects.filter((object) => !noisy.has(diffName(object)) && !isMasked(object)));
      // The server refuses kubectl's own merge of some edited list keys, such as a Service's port.
      const simple = edits.flatMap(({ object, places }) => (places ? [] : [object]));
      const [found, differing] = [await this.drift(engine), await this.kubectlDiff(simple)];
      const right = edits.filter((edit) => this.judge(edit, found.get(idOf(edit.object)) ?? [], differing)).length;
      const edited = new Set(edits.map(({ object }) => idOf(object)));
      this.expectNone('not edited', new Map([...found].filter(([id]) => !edited.has(id))));

      const commands = await this.restore(engine, found);
      this.expectNone('restored', await this.drift(engine));
      for (const name of await this.kubectlDiff())
        if (!noisy.has(name)) this.faults.push(`restored, but kubectl diff shows ${name}`);
      const upgraded = await this.upgrade(engine, edits);
      return `${method.name}: ${compared} objects compared, ${untouched.size} with drift when untouched; ${right} of ${edits.length} edits told rightly (${edits.filter(({ isRecorded }) => !isRecorded).length} with no manager on record); ${commands}; ${upgraded} of ${edits.length} upgraded to a new value`;
    } finally {
      await engine.stop();
    }
  }

  /** The drift warnings of the whole cluster, once the engine has caught up with it. */
  private async drift(engine: Engine): Promise<Map<ObjectId, FieldDrift[]>> {
    const { items } = JSON.parse(await this.lab.kubectl(['get', '-f', this.file, '-o', 'json'])) as {
      items: KubeObject[];
    };
    const versionOf = (object: KubeObject | undefined): number => Number(object?.metadata.resourceVersion);
    await waitUntil('the engine to catch up', () => {
      const { topology } = engine.read(EVERYTHING);
      return items.every((item) => versionOf(topology.body(idOf(item))) >= versionOf(item));
    });
    const db = engine.read(EVERYTHING);
    const warnings = (id: ObjectId): FieldDrift[] =>
      driftReport(db, id)?.fields.filter(({ change }) => change !== 'undeclared') ?? [];
    return new Map(driftSummary(db).drifted.flatMap((id) => (warnings(id).length > 0 ? [[id, warnings(id)]] : [])));
  }

  /** The objects that applying the manifests again would change. */
  private async kubectlDiff(objects: readonly KubeObject[] = this.objects): Promise<Set<string>> {
    const flags = this.method.declaration === 'last-applied' ? [] : ['--server-side', '--force-conflicts'];
    const output = await this.lab
      .kubectl(['diff', '--concurrency=4', ...flags, '-f', '-'], { input: yamlOf(objects) })
      .catch((error: unknown) => {
        const { exitCode, stdout } = error as { exitCode?: number; stdout: string };
        if (exitCode === 1) return stdout;
        throw error;
      });
    return new Set([...output.matchAll(/^diff .*\/MERGED-\d+\/([^"\n]+)/gm)].map(([, name = '']) => name));
  }

  /** One edit per object, so that each finding has one cause. If the server rejects an edit, another is picked. */
  private async edit(candidates: readonly KubeObject[]): Promise<Made[]> {
    const pick = seeded(this.method.seed);
    const made: Made[] = [];
    for (const [type, make] of Object.entries(EDITS)) {
      const goal = made.length + EDITS_PER_TYPE * (/^(scale|set image|label)$/.test(type) ? 1 : 2);
      for (let tries = 0; made.length < goal && tries < MOST_TRIES; tries++) {
        const object = pick(candidates.filter((candidate) => !made.some((edit) => edit.object === candidate)));
        const edit = object && make(object, pick);
        if (!object || !edit) continue;
        const isMade = await this.lab.kubectl([...edit.args, '-f', '-'], { input: JSON.stringify(object) }).then(
          () => true,
          () => false,
        );
        if (isMade)
          made.push({ ...edit, object, isRecorded: type !== 'scale' || (await this.isScalingRecorded(object)) });
      }
      if (made.length < goal) this.faults.push(`too few edits of the type "${type}" could be made`);
    }
    return made;
  }

  private async isScalingRecorded(object: KubeObject): Promise<boolean> {
    const args = ['get', '-f', '-', '--show-managed-fields', '-o', 'json'];
    return (await this.lab.kubectl(args, { input: JSON.stringify(object) })).includes('"subresource": "scale"');
  }

  private judge(
    { object, args, steps, manager, isAddition, isRecorded, places }: Made,
    found: FieldDrift[],
    differing: Set<string>,
  ): boolean {
    // The server may default a removed field back to its old value. `kubectl diff` detects that, but misses additions.
    const isDrift = isAddition ?? differing.has(diffName(object));
    const edited = pointerOf(steps);
    const isRight = ({ field = '', managers, change }: FieldDrift): boolean => {
      const told = pointerOf(stepsOf(field, object));
      if (manager === undefined) return told === edited || told.startsWith(`${edited}/`);
      return (
        told === edited &&
        managers.join() === (isRecorded ? manager : '') &&
        change === (isAddition ? 'added' : 'changed')
      );
    };
    const isCounted = isDrift ? found.length === 1 || (manager === undefined && found.length > 1) : found.length === 0;
    if (places ? isEachTold(places, found, object) : isCounted && found.every(isRight)) return true;
    this.faults.push(
      `${idOf(object)}: kubectl ${args.join(' ')} (${isDrift ? 'drift' : 'no drift'}) gave ${describe(found)}`,
    );
    return false;
  }

  /** Dry-runs each single-field restore command, and then runs each object's combined command. */
  private async restore(engine: Engine, found: Map<ObjectId, FieldDrift[]>): Promise<string> {
    const db = engine.read(EVERYTHING);
    const wholes = [...found.keys()].map((id) => driftOf(db).get(id)?.findings[0]?.restore ?? `false ${id}`);
    const singles = [...found.values()]
      .flat()
      .flatMap(({ restore }) => (restore && !wholes.includes(restore) ? restore : []));
    const dryRun = 'kubectl() { command kubectl "$@" --dry-run=server; }; ';
    const [alone, restored] = [await this.runAll(singles.map((single) => dryRun + single)), await this.runAll(wholes)];
    return `${restored} of ${wholes.length} objects restored, and ${alone} of ${singles.length} commands for one field of several work alone`;
  }

  private async runAll(commands: readonly string[]): Promise<number> {
    const before = this.faults.length;
    for (const command of commands) {
      await promisify(execFile)('sh', ['-c', command], { env: this.lab.env }).catch((error: unknown) =>
        this.faults.push(errorMessage(error)),
      );
    }
    return commands.length - (this.faults.length - before);
  }

  /** Makes each edit in the manifests and applies them, so that every restored field gets a new value or is dropped. */
  private async upgrade(engine: Engine, edits: readonly Made[]): Promise<number> {
    const next = new Map<KubeObject, KubeObject>();
    for (const { object, args, localArgs = args } of edits) {
      const input = JSON.stringify(object);
      const edited = await this.lab.kubectl([...localArgs, '--local', '-f', '-', '-o', 'json'], { input });
      next.set(object, JSON.parse(edited) as KubeObject);
    }
    const sets = this.sets.map((set) => ({ ...set, objects: set.objects.map((object) => next.get(object) ?? object) }));
    await writeFile(this.file, yamlOf(sets.flatMap(({ objects }) => objects)));
    try {
      await this.method.apply(this.lab, sets);
    } catch (error) {
      this.faults.push(`the upgrade failed: ${errorMessage(error)}`);
      return 0;
    }
    // The new manifests may reach the engine after the live objects do. Drift that outlasts the wait is reported below.
    let left = await this.drift(engine);
    await waitUntil('the drift to clear', async () => (left = await this.drift(engine)).size === 0).catch(
      () => undefined,
    );
    this.expectNone('upgraded', left);
    return edits.filter(({ object }) => !left.has(idOf(object))).length;
  }

  private expectNone(when: string, found: Map<ObjectId, FieldDrift[]>): void {
    for (const [id, fields] of found) this.faults.push(`${when}, but ${id} has ${describe(fields)}`);
  }
}

function isEachTold(places: readonly Steps[], found: readonly FieldDrift[], object: KubeObject): boolean {
  const told = found.map(({ field = '' }) => `${pointerOf(stepsOf(field, object))}/`);
  const edited = places.map((steps) => `${pointerOf(steps)}/`);
  // If a list item's key was edited too, an edit inside the item is reported as part of the whole item.
  return (
    told.every((field) => edited.some((place) => field.startsWith(place))) &&
    edited.every((place) => told.some((field) => field.startsWith(place) || place.startsWith(field)))
  );
}

/** The name under which `kubectl diff` shows an object. */
function diffName({ apiVersion, kind, metadata }: KubeObject): string {
  return [apiVersion.replace('/', '.'), kind, metadata.namespace ?? '', metadata.name].join('.');
}

function describe(fields: readonly FieldDrift[]): string {
  return fields.map(({ change, field, managers }) => [change, field, ...managers].join(' ')).join('; ') || 'nothing';
}
