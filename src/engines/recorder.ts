import type { Outcome } from '../protocol/outcome.ts';
import type { EngineTurn } from './engine.ts';
import { type Result, resultOf } from './history.ts';

/** For an engine that runs the loop itself: keeps the chat's history as it goes, so that any other can take over. */
export interface Recorder {
  text(piece: string): void;
  endMessage(): void;
  call(id: string, tool: string, input: unknown, signal: AbortSignal): Promise<Result>;
}

export function openRecorder({ history, report, model, tools, callTool }: EngineTurn): Recorder {
  let said = '';

  function endMessage(): void {
    if (said) history.add({ role: 'assistant', model: model.id, parts: [{ type: 'text', text: said }] });
    said = '';
    report.endMessage();
  }

  return {
    endMessage,
    text(piece) {
      said += piece;
      report.text(piece);
    },
    async call(id, tool, input, signal) {
      endMessage();
      const json = JSON.stringify(input ?? {});
      history.add({ role: 'assistant', model: model.id, parts: [{ type: 'call', id, tool, json }] });
      const outcome: Outcome =
        tools.length > 0
          ? await callTool(tool, input ?? {}, { signal })
          : { status: 'failed', message: 'You have no tools.' };
      const result = resultOf({ id, tool }, outcome, model.facts.images === true);
      history.add(result);
      return result;
    },
  };
}
