import type { Command } from 'commander';
import { nearest } from '../protocol/nearest.ts';
import { UsageProblem } from '../protocol/problem.ts';

/** For a command that works by itself and also has commands below it, where commander would only count the words. */
function checkCommandName(command: Command): void {
  const [[given], names] = [command.args, command.commands.map((below) => below.name())];
  if (given === undefined || names.length === 0) return;
  const meant = nearest(given, names);
  const advice = meant ? `Did you mean ${meant}?` : `It has ${names.join(', ')}.`;
  throw new UsageProblem(`"whelk ${command.name()}" has no command "${given}". ${advice}`);
}

/** What commander lets through. An empty value is mostly a variable that was not set, and must not pass for a default. */
export function checkArguments(command: Command): void {
  checkCommandName(command);
  const flag = command.options.find((option) => [command.getOptionValue(option.attributeName())].flat().includes(''));
  if (flag) throw new UsageProblem(`${flag.long} is empty.`);
  const argument = command.registeredArguments.find((_argument, index) => command.processedArgs[index] === '');
  if (argument) throw new UsageProblem(`<${argument.name()}> is empty.`);
}
