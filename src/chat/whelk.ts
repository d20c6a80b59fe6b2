import type { Mode } from '../protocol/effect.ts';
import type { Store } from '../store/store.ts';
import type { Registry } from '../tools/registry.ts';
import type { Chat } from './chat.ts';

/**
 * The parts, built once and handed to a door. A door follows `store.events`, answers a question with
 * `store.live.reply`, and stops a turn with `store.live.requestStop`, whichever process owns them.
 * A question waits until it is answered, so a door with nobody to ask must answer no.
 */
export interface Whelk {
  store: Store;
  registry: Registry;
  /** Throws a `UsageProblem` if a folder cannot be a work folder. */
  newChat(options: { folders: readonly string[]; mode?: Mode; title?: string; model?: string }): Chat;
  /** Throws a `UsageProblem` if there is none of that id. */
  chat(id: string): Chat;
  /** False if the run is not running. */
  stopRun(run: string): boolean;
  /** Marks what dead processes left as interrupted, and settles their pending calls. Opening does it once. */
  recover(): Promise<void>;
  /** For a door that stays up: keeps the next run's process started ahead. */
  keepWarm(): void;
  close(): Promise<void>;
}
