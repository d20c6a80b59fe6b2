// The least that a sealed process can do: it runs one script, and sends each of its calls down a pipe as a JSON line.
import { compileFunction } from 'node:vm';

const waiting = new Map();
let [calls, rest] = [0, ''];
const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

function Lookup(input) {
  send({ call: ++calls, input });
  return new Promise((resolve) => waiting.set(calls, resolve));
}

function take({ script, call, answer }) {
  if (script === undefined) waiting.get(call)(answer);
  else compileFunction(`return (async () => {${script}})()`, ['tools'])({ Lookup }).then((value) => send({ value }));
  waiting.delete(call);
}

process.stdin.setEncoding('utf8').on('data', (text) => {
  const lines = text.split('\n');
  lines[0] = rest + lines[0];
  rest = lines.pop();
  for (const line of lines) take(JSON.parse(line));
});
send({ ready: true });
