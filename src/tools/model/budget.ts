import type { Usage } from '../../protocol/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { figure } from '../../protocol/text.ts';

export const tokensOf = (usage: Usage | undefined): number => (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0);

/** The tokens of one run. A call holds the most it could use while it is out, so calls at once cannot overshoot. */
export interface Budget {
  /** Waits for room, or throws if there will be none. Gives the function to call with what was really used. */
  hold(tokens: number): Promise<(used: number) => void>;
}

export function openBudget(most: number, usedBefore: number): Budget {
  let [used, held] = [usedBefore, 0];
  let freed = Promise.withResolvers<void>();
  return {
    async hold(tokens) {
      while (used + held + tokens > most) {
        if (held === 0) {
          throw new Problem(
            `Extract has used ${figure(used)} of this run's ${figure(most)} tokens, and this call may need ${figure(tokens)}. Send it less text, or raise "extractTokens" in the settings.`,
          );
        }
        await freed.promise;
      }
      held += tokens;
      return (really) => {
        [used, held] = [used + really, held - tokens];
        freed.resolve();
        freed = Promise.withResolvers();
      };
    },
  };
}
