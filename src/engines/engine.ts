import type { Model } from '../models/model.ts';
import type { Usage } from '../protocol/events.ts';
import type { Outcome } from '../protocol/outcome.ts';
import type { Store } from '../store/store.ts';
import type { History } from './history.ts';

export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

/** Where an engine tells how its turn goes. */
export interface Report {
  /** A piece of the reply. */
  text(piece: string): void;
  /** Later pieces belong to a new message. */
  endMessage(): void;
  notice(text: string): void;
  /** Counts one request to the model. Throws a `TooManySteps` past the turn's bound. */
  step(): void;
  spent(usage: Usage): void;
}

/** All that an engine is handed. `callTool` is its only way to act. */
export interface EngineTurn {
  chat: string;
  model: Model;
  system: string;
  /** Empty for a model that can only chat. */
  tools: readonly ToolDefinition[];
  callTool(name: string, input: unknown, options?: { signal?: AbortSignal }): Promise<Outcome>;
  /** Already holds the person's message. The engine adds what its model says and does. */
  history: History;
  report: Report;
  signal: AbortSignal;
}

/** Each kind's `index.ts` exports one as `engine`. */
export interface Engine {
  /** Throws a `UsageProblem` if a program or a sign-in is missing. Starts nothing. */
  check?(store: Store, model: Model): Promise<void>;
  /** Resolves when the model has finished and every process of the engine's has ended. */
  run(store: Store, turn: EngineTurn): Promise<void>;
}
