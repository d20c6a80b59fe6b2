import type { Mode } from '../protocol/effect.ts';
import { isOver, type Run } from '../protocol/events.ts';
import type { Database } from './database.ts';
import type { Events } from './events.ts';
import type { Owner } from './owner.ts';
import type { Writer } from './writer.ts';

/** All that is needed to run a script again. */
export interface RunSpec {
  title: string;
  script: string;
  args: Record<string, unknown>;
  /** The name of the saved script, if it is one. */
  saved?: string;
  seconds: number;
  calls: number;
  rehearse: boolean;
  keepGoing: boolean;
  mode: Mode;
  folders: string[];
  /** Of the script's random numbers. */
  seed: string;
}

export interface RunRow {
  chat: string;
  /** The first work folder. */
  folder: string;
  started: string;
  state: Run;
}

/** An index of the runs. Each change is also a `script.run` event. */
export interface Runs {
  /** This process owns the run until it is saved as over. */
  create(chat: string, spec: RunSpec, state: Run): void;
  /** Takes over a run that nobody owns. False if another process was first. */
  claim(run: string): boolean;
  save(chat: string, state: Run): void;
  get(run: string): RunRow | undefined;
  spec(run: string): RunSpec | undefined;
  /** The latest first. */
  list(filter?: { chat?: string; folder?: string; limit?: number }): RunRow[];
  /** Takes over the runs whose owner has died. */
  claimOrphans(): RunRow[];
  /** Asks the owner, in whatever process, to stop the run. False if it is not running. */
  requestStop(run: string): boolean;
  isStopRequested(run: string): boolean;
}

type Row = Omit<RunRow, 'state'> & { state: string };
const COLUMNS = 'chat, folder, started, state';
const fromRow = (row: Row): RunRow => ({ ...row, state: JSON.parse(row.state) as Run });

export function openRuns(database: Database, writer: Writer, events: Events, owner: Owner): Runs {
  function get(run: string): RunRow | undefined {
    writer.flush();
    const row = database.get<Row>(`SELECT ${COLUMNS} FROM runs WHERE run = ?`, run);
    return row && fromRow(row);
  }

  const holderOf = (state: Run): string | null => (isOver(state.status) ? null : owner.id());

  const take = (run: string, from: string | null): boolean =>
    writer.now(() =>
      database.run('UPDATE runs SET owner = ?, stop = 0 WHERE run = ? AND owner IS ?', owner.id(), run, from),
    ) > 0;

  return {
    get,
    create(chat, spec, state) {
      const values = [state.run, chat, spec.folders[0] ?? '', holderOf(state), new Date().toISOString()];
      events.append(chat, { type: 'script.run', ...state });
      writer.now(() =>
        database.run(
          'INSERT INTO runs (run, chat, folder, owner, started, state, spec) VALUES (?, ?, ?, ?, ?, ?, ?)',
          ...values,
          JSON.stringify(state),
          JSON.stringify(spec),
        ),
      );
    },
    claim: (run) => take(run, null),
    save(chat, state) {
      const json = JSON.stringify(state);
      const holder = holderOf(state);
      writer.later(() => database.run('UPDATE runs SET state = ?, owner = ? WHERE run = ?', json, holder, state.run));
      events.append(chat, { type: 'script.run', ...state });
    },
    spec(run) {
      const row = database.get<{ spec: string }>('SELECT spec FROM runs WHERE run = ?', run);
      return row && (JSON.parse(row.spec) as RunSpec);
    },
    list({ chat, folder, limit = -1 } = {}) {
      writer.flush();
      const filters = Object.entries({ chat, folder }).filter(
        (pair): pair is [string, string] => pair[1] !== undefined,
      );
      const where = filters.map(([column]) => `${column} = ?`).join(' AND ') || 'true';
      return database
        .all<Row>(
          `SELECT ${COLUMNS} FROM runs WHERE ${where} ORDER BY id DESC LIMIT ?`,
          ...filters.map(([, value]) => value),
          limit,
        )
        .map(fromRow);
    },
    claimOrphans: () =>
      database
        .all<{ run: string; owner: string }>('SELECT run, owner FROM runs WHERE owner IS NOT NULL')
        .filter((row) => !owner.isAlive(row.owner) && take(row.run, row.owner))
        .flatMap((row) => get(row.run) ?? []),
    requestStop: (run) =>
      writer.now(() => database.run('UPDATE runs SET stop = 1 WHERE run = ? AND owner IS NOT NULL', run)) > 0,
    isStopRequested: (run) => database.get<{ stop: number }>('SELECT stop FROM runs WHERE run = ?', run)?.stop === 1,
  };
}
