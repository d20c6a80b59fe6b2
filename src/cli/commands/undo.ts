import type { DefineCommand } from '../command.ts';
import { undoCommand } from '../undo-command.ts';

export const define: DefineCommand = undoCommand('undo', 'put back what a run or a call changed');
