// Reads the records that `src/render/html/explorer/packer.rs` writes.

/** `text` is for people: safe to show, and translated. `raw` is as the input has it.
 * @typedef {{text: string, raw: string}} Name */
/** @typedef {{id: string, name: string, label: string}} Task */
/** A stamp, a stage, or a stamp with the stage that it ends. `offsetNs` is its own time since the record's start.
 * `elapsedNs` sums the gaps, in which a step back counts as 0.
 * @typedef {{stamp: Name | null, stage: Name | null, component: string | null, colour: string, isWait: boolean,
 *   task: Task, offsetNs: number, gapNs: number, elapsedNs: number}} Step */
/** @typedef {{label: string, colour: string, service: string, name: string}} SpanKind */
/** @typedef {SpanKind & {id: string, parentId: string | null, depth: number, offsetNs: number, durationNs: number,
 *   criticalNs: number, error: Name | null, events: {offsetNs: number, name: Name}[], isOrphan: boolean}} Span */
/** The first of its headings is its title.
 * @typedef {{headings: string[], rows: string[][]}} OwnTable */
/** @typedef {{id: string, job: Name, table: Name, task: Task, file: Name, line: number | null, outcome: string,
 *   startNs: bigint, startMs: number, tickNs: number, latencyNs: number, steps: Step[], stamps: Step[], stages: Step[],
 *   spans: Span[], unshownSpans: number, number?: number, inputRows?: number, ownTable?: OwnTable, progress?: object,
 *   remark?: string}} TraceRecord */

/** @typedef {string | [text: string, raw: string]} PackedName */
/** @typedef {{error?: PackedName | null, events?: [offsetNs: number, name: PackedName][], orphan?: boolean}} PackedRemarks */
/** @typedef {[kind: number, id: string, parent: number | string | null, depth: number, offsetNs: number,
 *   durationNs: number, criticalNs: number, remarks?: PackedRemarks]} PackedSpan */
/** @typedef {{progress?: object, number?: number, rows?: number, table?: [headings: number, rows: string[][]],
 *   spans?: PackedSpan[], unshown?: number, remark?: string}} PackedDetails */
/** @typedef {[id: string, job: number, table: number, task: number, file: number, line: number | null, outcome: number,
 *   startTicks: string, tickNs: number, path: number, gaps: number[], details: PackedDetails | 0]} PackedRecord */
/** @typedef {{stamp: PackedName | null, stage: PackedName | null, component: string | null, colour: string,
 *   isWait: boolean}} PackedStepKind */
/** @typedef {{jobs: PackedName[], tables: PackedName[], files: PackedName[], outcomes: string[], tasks: string[][],
 *   steps: PackedStepKind[], paths: [kind: number, task: number][][], spans: SpanKind[], keys: string[][],
 *   headings: string[][], records: PackedRecord[]}} Packed */

/** @type {(name: PackedName) => Name} */
const unpackName = (name) => (typeof name === "string" ? { text: name, raw: name } : { text: name[0], raw: name[1] });

/** @type {(name: PackedName | null) => Name | null} */
const unpackNameIfAny = (name) => (name === null ? null : unpackName(name));

/** Each object was packed as `{"position of its keys": [its values]}`.
 * @type {(value: any, keys: string[][]) => any} */
function withKeys(value, keys) {
  if (Array.isArray(value)) return value.map((item) => withKeys(item, keys));
  if (value === null || typeof value !== "object") return value;
  const [position, values] = Object.entries(value)[0];
  return Object.fromEntries(keys[Number(position)].map((key, index) => [key, withKeys(values[index], keys)]));
}

/** @type {(spans: PackedSpan[], kinds: SpanKind[]) => Span[]} */
function unpackSpans(spans, kinds) {
  return spans.map(([kind, id, parent, depth, offsetNs, durationNs, criticalNs, remarks = {}]) => {
    const parentId = typeof parent === "number" ? spans[parent][1] : parent;
    return {
      ...kinds[kind],
      id: id.padStart(16, "0"),
      parentId: parentId?.padStart(16, "0") ?? null,
      depth,
      offsetNs,
      durationNs,
      criticalNs,
      error: unpackNameIfAny(remarks.error ?? null),
      events: (remarks.events ?? []).map(([offsetNs, name]) => ({ offsetNs, name: unpackName(name) })),
      isOrphan: remarks.orphan ?? false,
    };
  });
}

/** @type {(packed: Packed) => TraceRecord[]} */
function unpackRecords(packed) {
  const tasks = packed.tasks.map(([id, name, label]) => ({ id, name, label }));
  const stepKinds = packed.steps.map((kind) => ({ ...kind, stamp: unpackNameIfAny(kind.stamp), stage: unpackNameIfAny(kind.stage) }));

  /** @type {(path: number, gapTicks: number[], tickNs: number) => Step[]} */
  function unpackSteps(path, gapTicks, tickNs) {
    let [offsetNs, elapsedNs] = [0, 0];
    return packed.paths[path].map(([kind, task], at) => {
      const { stamp, stage, component, colour, isWait } = stepKinds[kind];
      const gapNs = Math.max(0, gapTicks[at] * tickNs);
      offsetNs += gapTicks[at] * tickNs;
      elapsedNs += gapNs;
      return { stamp, stage, component, colour, isWait, task: tasks[task], offsetNs, gapNs, elapsedNs };
    });
  }

  return packed.records.map(([id, job, table, task, file, line, outcome, startTicks, tickNs, path, gaps, details]) => {
    const { progress, number, rows, table: ownTable, spans = [], unshown = 0, remark } = details || {};
    const steps = unpackSteps(path, gaps, tickNs);
    const startNs = BigInt(startTicks) * BigInt(tickNs);
    return {
      id: id.padStart(32, "0"),
      job: unpackName(packed.jobs[job]),
      table: unpackName(packed.tables[table]),
      task: tasks[task],
      file: unpackName(packed.files[file]),
      line,
      outcome: packed.outcomes[outcome],
      startNs,
      startMs: Number(startNs / 1000n) / 1000,
      tickNs,
      latencyNs: steps.at(-1)?.elapsedNs ?? 0,
      steps,
      stamps: steps.filter((step) => step.stamp),
      stages: steps.filter((step) => step.stage),
      spans: unpackSpans(spans, packed.spans),
      unshownSpans: unshown,
      progress: withKeys(progress, packed.keys),
      number,
      remark,
      inputRows: rows,
      ownTable: ownTable && { headings: packed.headings[ownTable[0]], rows: ownTable[1] },
    };
  });
}
