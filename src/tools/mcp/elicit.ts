import type { ElicitRequest, ElicitResult } from '@modelcontextprotocol/client';
import { Declined } from '../../protocol/problem.ts';
import { plainLine } from '../catalogue/untrusted.ts';
import type { CallContext } from '../tool.ts';

const MAX_QUESTION_CHARS = 2000;

/** A call that its server has not answered yet. */
export interface Pending {
  ask: CallContext['ask'];
  asking: boolean;
}

/** Shows a server's question as a card. The protocol does not say which call it belongs to, so the card says when that is open. */
export async function putToPerson(
  server: string,
  { params }: ElicitRequest,
  pending: Set<Pending>,
): Promise<ElicitResult> {
  const call = [...pending].find((one) => !one.asking) ?? [...pending][0];
  if (!call || params.mode === 'url') return { action: 'decline' };
  const about = pending.size > 1 ? `, about one of its ${pending.size} calls under way` : '';
  const reason = `The MCP server "${server}" asks${about}: ${plainLine(params.message, MAX_QUESTION_CHARS)}`;
  const hasFields = Object.keys(params.requestedSchema.properties).length > 0;
  call.asking = true;
  try {
    const reply = await call.ask({ reason, form: hasFields ? params.requestedSchema : undefined });
    if (reply.answer !== 'allow') return { action: 'decline' };
    return { action: 'accept', content: (reply.values ?? {}) as ElicitResult['content'] };
  } catch (error) {
    return { action: error instanceof Declined ? 'decline' : 'cancel' };
  } finally {
    call.asking = false;
  }
}
